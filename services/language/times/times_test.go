package times_test

import (
	"errors"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"pipit/services/language"
	"pipit/services/platform/when"
)

var english = language.English()

const layout = "Mon 2006-01-02 15:04"

func at(t testing.TB, zone, reading string) time.Time {
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := time.ParseInLocation("2006-01-02 15:04", reading, location)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// A Wednesday afternoon, four days before the clocks go forward.
func wednesday(t testing.TB) time.Time { return at(t, "America/New_York", "2027-03-10 14:20") }

func parse(t testing.TB, text string) when.When {
	t.Helper()
	w, ok := english.ReadTime(text)
	if !ok {
		t.Fatalf("%q is not read as a time", text)
	}
	return w
}

func TestResolve(t *testing.T) {
	for want, texts := range map[string]string{
		"Wed 2027-03-10 18:45": "quarter to seven|quarter of 7|a quarter till 7 pm|6:45|645pm|six forty five p m|18:45|1845|6.45 P.M.|eighteen forty-five|15 minutes before seven|today at 6:45|this evening at six forty five|2027-03-10T18:45|2027-03-10T23:45:00Z",
		"Wed 2027-03-10 14:35": "235pm|two thirty five|at to thirty five|twenty five to three|in fifteen minutes|in a quarter of an hour|15 min from now|in 15m",
		"Wed 2027-03-10 15:50": "in an hour and a half|in 1h30m|ten to four|90 minutes",
		"Wed 2027-03-10 19:05": "seven oh five|7:05|five past seven|7 05 pm|seven o five tonight",
		"Wed 2027-03-10 20:00": "tonight|eight o'clock|at ate pm|twenty hundred hours|8 at night",
		"Thu 2027-03-11 00:00": "midnight|tonight at twelve|12 am|at midnight tonight",
		"Thu 2027-03-11 01:00": "tonight at one|1 a.m.",
		"Thu 2027-03-11 08:00": "tomorrow morning at eight|8am tommorow|eight in the morning|08:00|oh eight hundred|tomorrow morning|Thursday at 8|tomorrow's morning",
		"Thu 2027-03-11 12:00": "noon|midday tomorrow|12 pm|tomorrow at twelve",
		"Thu 2027-03-11 14:00": "at two|two o clock",
		"Thu 2027-03-11 16:30": "tomorrow at half past four|half four tomorrow|at 4:30 tomorrow afternoon",
		"Fri 2027-03-12 09:00": "next Friday|on fri|the day after tomorrow|the twelfth|March 12th|12 march 2027|twelfth of march twenty twenty seven",
		"Sat 2027-03-13 09:00": "this weekend|13/3|3/13/27|on the 13",
		"Wed 2027-03-17 09:00": "Wednesday|next wednesday|wednesday next week|a week from today at 9",
		"Wed 2027-03-17 14:20": "in a week|in seven days|7 days from now",
		"Mon 2027-03-15 09:00": "next week|mondays",
		"Thu 2027-04-22 09:00": "twenty second april|april twenty second|the 22nd of next month",
		"Thu 2027-12-23 08:00": "two days before christmas at 8|the day before christmas eve at 8|at 8 the day after wednesday december 22nd|a week before the 30th of december at 8",
		"Sat 2027-12-25 07:30": "christmas day at 7:30",
		"Wed 2027-03-31 09:00": "the end of the month|the last day of March|the last wednesday of the month|before april 1",
		"Mon 2027-04-05 09:00": "the first monday of next month|first monday in april|after april 4",
		"Sat 2027-03-13 10:00": "after friday at 10|before sunday at 10",
		"Fri 2029-06-01 09:00": "in june 2029",
		"Tue 2028-02-29 09:00": "february 29",
		"Sun 2027-03-14 03:30": "sunday at 2:30 am",
		"Fri 2027-03-19 09:00": "the end of next week|the Friday after next|Friday week|a week on Friday|a week from Friday|next next Friday|two Fridays from now|friday after the next one|Friday in a week",
		"Fri 2027-03-26 09:00": "the week after next on Friday|Friday the week after next|on Friday of the week after next|Friday fortnight|two weeks on Friday|good friday",
		"Thu 2027-03-18 17:00": "tomorrow week at 5|a week tomorrow at 5 pm|a week from tomorrow at five|eight days from today at 5",
		"Sat 2027-03-27 09:00": "the weekend after next|one day before Easter",
		"Mon 2027-05-03 09:00": "the 3rd of the month after next",
		"Thu 2027-03-11 11:00": "tomorrow before lunch|late tomorrow morning|tomorrow late morning",
		"Fri 2027-03-12 14:00": "friday after lunch|after lunch on Friday|Friday afternoon after lunch|Friday after lunch at 2|friday at 2ish",
		"Fri 2027-03-12 20:00": "friday after dinner|friday night after supper|friday at 8 after work",
		"Fri 2027-03-12 18:00": "friday after work|on Friday at dinner time|friday at 18h",
		"Fri 2027-03-12 07:00": "first thing on Friday|early friday morning|friday before work|friday first thing|first thing friday morning|friday at 7a",
		"Wed 2027-03-10 22:00": "before bed|late tonight|at bedtime|tonight before bed",
		"Wed 2027-03-10 18:05": "in 3 hours 45|in three hours forty five|in 3h45|in 3 hours and 45|in 3 and 3/4 hours|in three and three quarter hours",
		"Wed 2027-03-10 14:40": "in 20|in twenty",
		"Wed 2027-03-10 19:20": "ten minutes before 7:30|19h20",
		"Sat 2027-03-27 14:20": "in two weeks and three days",
	} {
		for text := range strings.SplitSeq(texts, "|") {
			if w, ok := english.ReadTime(text); !ok {
				t.Errorf("%q is not read as a time", text)
			} else if got, err := w.Resolve(wednesday(t)); err != nil || got.Format(layout) != want {
				t.Errorf("%q is %s (%v), not %s", text, got.Format(layout), err, want)
			}
		}
	}
}

func TestWhatIsNotATime(t *testing.T) {
	for text := range strings.SplitSeq("|tomorrow morning at 5 pm|friday in two days|14 april 15|from ten to five|days before christmas|friday after|tomorrow after|after next|at|the|tomorrow to|call mom|at 25|7:75|may|seven eggs|in seven|every|every other|13 am|in ten minutes at five|monday and|two to four|tomorrow next week|"+strings.Repeat("at ", 30)+"five", "|") {
		if _, ok := english.ReadTime(text); ok {
			t.Errorf("%q is read as a time", text)
		}
	}
	for text, bare := range map[string]bool{"seven": true, "the second": true, "sun": true, "ten minutes": true, "at seven": false, "7pm": false, "sunday": false} {
		if parse(t, text).Bare != bare {
			t.Errorf("%q: Bare is not %v", text, bare)
		}
	}
}

func TestTimesThatCannotBeSet(t *testing.T) {
	for text, want := range map[string]error{
		"today at 9 am": when.ErrPast, "yesterday": when.ErrPast, "ten minutes ago": when.ErrPast, "this morning": when.ErrPast, "last friday": when.ErrPast,
		"february 30": when.ErrNoSuchDate, "3/4": when.ErrTwoWays,
		"the 31st of next month": when.ErrNoSuchDate, "monday march 16": when.ErrWeekday, "the second tuesday": when.ErrWeekday,
		"every hour tomorrow": when.ErrHours, "every 30 minutes on weekdays": when.ErrHours, "on friday for two days": when.ErrEnds, "next monday to friday": when.ErrEnds,
		"tomorrow from 2 to 4": when.ErrEnds, "every tuesday until tomorrow": when.ErrEndsFirst, "the fifth friday of march": when.ErrNoSuchDate,
		"every third friday": when.ErrNthWeekday,
	} {
		if _, err := parse(t, text).Resolve(wednesday(t)); !errors.Is(err, want) {
			t.Errorf("%q gives %v, not %v", text, err, want)
		}
	}
}

func TestLean(t *testing.T) {
	for _, c := range []struct {
		text string
		lean when.Lean
		want string
	}{
		{"at seven", when.Soonest, "Wed 19:00"}, {"at seven", when.Waking, "Thu 07:00"}, {"at four", when.Waking, "Wed 16:00"},
		{"at two", when.Soonest, "Thu 02:00"}, {"tomorrow at five", when.Soonest, "Thu 05:00"}, {"tomorrow at five", when.Daytime, "Thu 17:00"},
	} {
		now := wednesday(t)
		if rules, err := parse(t, c.text).Rules(now, c.lean); err != nil || rules[0].First(now.Location()).Format("Mon 15:04") != c.want {
			t.Errorf("%+v gives %v, %v", c, rules, err)
		}
	}
}

func TestSeriesOfTimes(t *testing.T) {
	for text, want := range map[string]string{
		"every weekday at 7":                   "03-11 07:00,03-12 07:00,03-15 07:00",
		"6:30 am monday through friday":        "03-11 06:30,03-12 06:30,03-15 06:30",
		"every day at 2:30 am":                 "03-11 02:30,03-12 02:30,03-13 02:30,03-14 03:30,03-15 02:30",
		"every tuesday and thursday at 6 pm":   "03-11 18:00,03-16 18:00,03-18 18:00",
		"every other friday":                   "03-12 09:00,03-26 09:00",
		"every second friday":                  "03-12 09:00,03-26 09:00",
		"every third day at 5 pm":              "03-10 17:00,03-13 17:00",
		"every friday at midnight":             "03-13 00:00,03-20 00:00",
		"every weekend at ten":                 "03-13 10:00,03-14 10:00,03-20 10:00",
		"every morning":                        "03-11 08:00,03-12 08:00",
		"every 20 minutes":                     "03-10 14:40,03-10 15:00",
		"every half hour":                      "03-10 14:50,03-10 15:20",
		"every three days at 5 pm":             "03-10 17:00,03-13 17:00",
		"weekly starting saturday at 8:00 am":  "03-13 08:00,03-20 08:00",
		"on the 31st of every month":           "03-31 09:00,04-30 09:00,05-31 09:00",
		"every 15th day of the month":          "03-15 09:00,04-15 09:00",
		"every day after lunch":                "03-11 14:00,03-12 14:00",
		"every year on june 5":                 "06-05 09:00,06-05 09:00",
		"saturday and sunday at midday":        "03-13 12:00,03-14 12:00",
		"the last day of every month":          "03-31 09:00,04-30 09:00,05-31 09:00",
		"monthly from the end of april":        "04-30 09:00,05-31 09:00,06-30 09:00",
		"the 1st and 15th of april":            "04-01 09:00,04-15 09:00",
		"every day but saturday at 8":          "03-11 08:00,03-12 08:00,03-14 08:00",
		"every day starting monday":            "03-15 09:00,03-16 09:00",
		"every day starting april 1":           "04-01 09:00,04-02 09:00",
		"every day from next week":             "03-15 09:00,03-16 09:00",
		"mon-fri 6:45 am":                      "03-11 06:45,03-12 06:45,03-15 06:45",
		"9, 10 and 11 am":                      "03-11 09:00,03-11 10:00,03-11 11:00",
		"8 and 9 am":                           "03-11 08:00,03-11 09:00",
		"tomorrow at 6am and 615am and 7:00pm": "03-11 06:00,03-11 06:15,03-11 19:00",
	} {
		rules, err := parse(t, text).Rules(wednesday(t), when.Daytime)
		var got []string
		for _, rule := range rules {
			for next := rule.After(wednesday(t)); !next.IsZero() && len(got) <= strings.Count(want, ","); next = rule.After(next) {
				got = append(got, next.Format("01-02 15:04"))
			}
		}
		if strings.Join(got, ",") != want {
			t.Errorf("%q gives %v (%v), not %s", text, got, err, want)
		}
	}
}

func TestAnHourThatComesTwiceRingsOnce(t *testing.T) {
	now := at(t, "Europe/Berlin", "2027-10-30 12:00")
	rules, _ := parse(t, "every day at 2:30 am").Rules(now, when.Soonest)
	first := rules[0].After(now)
	if got := first.Format("02 15:04 MST, ") + rules[0].After(first).Format("02 15:04 MST"); got != "31 02:30 CEST, 01 02:30 CET" {
		t.Error(got)
	}
}

func TestCovers(t *testing.T) {
	now := wednesday(t)
	for set, texts := range map[string][2]string{
		"every weekday at 7 am": {"7|seven am|tomorrow|friday|morning|next week|weekdays|daily|before 9", "7 pm|today|saturday|this weekend|evening|7:30|after 5"},
		"march 26 at 6 pm":      {"six|this month|the 26th|evening|the next three weeks|after 5|fridays|after monday|before april 2", "before monday|after april 2|friday|next week|every day|6 am"},
		"wednesday at 9 am":     {"wednesday|next week", "today"},
	} {
		rules, _ := parse(t, set).Rules(now, when.Daytime)
		for i, want := range []bool{true, false} {
			for text := range strings.SplitSeq(texts[i], "|") {
				if parse(t, text).Covers(rules[0], now) != want {
					t.Errorf("that %q covers %q is not %v", text, set, want)
				}
			}
		}
	}
}

func TestDay(t *testing.T) {
	for text, want := range map[string]string{"yesterday": "2027-03-09", "last christmas": "2026-12-25", "the monday before last": "2027-03-01", "in 100 days": "2027-06-18", "last monday": "2027-03-08", "january 5 this year": "2027-01-05", "july 20 1969": "1969-07-20", "3 weeks ago": "2027-02-17"} {
		if got, err := parse(t, text).Day(wednesday(t)); err != nil || got.Format(time.DateOnly) != want {
			t.Errorf("%q is %v (%v), not %s", text, got, err, want)
		}
	}
}

func TestTheWordThatWasNotReadIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"next wendsdy at 5": "wendsdy", "tomorrow after brunch": "brunch", "at 5 pm past friday": "past", "tomorrow at": "", "tomorrow at 5": "",
	} {
		if got := english.UnreadInTime(text); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestCut(t *testing.T) {
	for text, want := range map[string]string{
		"call Sam at five": "call Sam|at five", "tomorrow, feed the cat at 8 pm": "feed the cat|tomorrow, at 8 pm", "enjoy the sun": "enjoy the sun|",
		"buy 12": "buy 12|", "stretch every 20 minutes": "stretch|every 20 minutes", "": "|", "tomorrow": "tomorrow|",
	} {
		if rest, said := english.CutTime(text); rest+"|"+said != want {
			t.Errorf("%q gives %q and %q", text, rest, said)
		}
	}
}

func TestWhateverIsSetLiesAhead(t *testing.T) {
	vocabulary := strings.Fields("at on in the every other next last this and to past half quarter of from ago a five twelve twenty 7:30 0 31st 235 pm am midnight tonight morning night tomorrow today friday sundays weekend week month year days minutes march 2/29 daily now")
	zone := wednesday(t).Location()
	rapid.Check(t, func(t *rapid.T) {
		now := time.Unix(rapid.Int64Range(1.8e9, 1.9e9).Draw(t, "now"), 0).In(zone)
		for _, said := range rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(vocabulary), 1, 5), 50, 50).Draw(t, "texts") {
			w, ok := english.ReadTime(strings.Join(said, " "))
			if !ok {
				continue
			}
			rules, _ := w.Rules(now, when.Soonest)
			for _, rule := range rules {
				w.Covers(rule, now)
				first := rule.First(zone)
				next := rule.After(first)
				hasEnded := !rule.Until.IsZero() && next.IsZero()
				if first.Before(now) || rule.Repeat.Unit != 0 && !hasEnded && !next.After(first) {
					t.Fatalf("%q at %v gives %+v", said, now, rule)
				}
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		english.ReadTime("tomorrow morning at quarter to eight")
		english.ReadTime("to call the dentist")
	}
}

func TestTodaysWeekdayDoesNotTurnAMorningHourIntoTonight(t *testing.T) {
	for text, want := range map[string]string{
		"Wednesday at 10": "Wed 2027-03-17 10:00", "Wednesday at 5": "Wed 2027-03-10 17:00", "today at 10": "Wed 2027-03-10 22:00",
	} {
		if got, err := parse(t, text).Resolve(wednesday(t)); err != nil || got.Format(layout) != want {
			t.Errorf("%s is %v: %v", text, got, err)
		}
	}
}
