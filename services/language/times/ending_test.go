package times_test

import (
	"fmt"
	"testing"
	"time"

	"pipit/services/platform/when"
)

// rings words a rule's first three times, and for one that ends, how many it has and its last.
func rings(rule when.Rule, now time.Time) (said string) {
	const short, endless = "Mon Jan 2 15:04", 200
	count := 0
	for t := rule.After(now); !t.IsZero() && count < endless; t = rule.After(t) {
		if count++; count <= 3 {
			said += t.Format(short) + ", "
		}
	}
	if count == endless {
		return said + "…"
	}
	return said + fmt.Sprint(count, " to ", rule.Final(now.Location()).Format(short))
}

func TestRepetitionsThatEndOrKeepHours(t *testing.T) {
	for text, want := range map[string]string{
		"every 8 hours for 7 days":                       "Wed Mar 10 22:20, Thu Mar 11 06:20, Thu Mar 11 14:20, 21 to Wed Mar 17 15:20",
		"every 20 minutes for an hour":                   "Wed Mar 10 14:40, Wed Mar 10 15:00, Wed Mar 10 15:20, 3 to Wed Mar 10 15:20",
		"every hour until 6":                             "Wed Mar 10 15:20, Wed Mar 10 16:20, Wed Mar 10 17:20, 3 to Wed Mar 10 17:20",
		"every 4 hours today":                            "Wed Mar 10 18:20, Wed Mar 10 22:20, 2 to Wed Mar 10 22:20",
		"every day at 8 am for a week":                   "Thu Mar 11 08:00, Fri Mar 12 08:00, Sat Mar 13 08:00, 7 to Wed Mar 17 08:00",
		"every day at 7 pm for the next week":            "Wed Mar 10 19:00, Thu Mar 11 19:00, Fri Mar 12 19:00, 7 to Tue Mar 16 19:00",
		"at 7 pm for the next 3 days":                    "Wed Mar 10 19:00, Thu Mar 11 19:00, Fri Mar 12 19:00, 3 to Fri Mar 12 19:00",
		"every day until friday at 9":                    "Thu Mar 11 09:00, Fri Mar 12 09:00, 2 to Fri Mar 12 09:00",
		"daily at noon starting monday until friday":     "Mon Mar 15 12:00, Tue Mar 16 12:00, Wed Mar 17 12:00, 5 to Fri Mar 19 12:00",
		"every tuesday until april":                      "Tue Mar 16 09:00, Tue Mar 23 09:00, Tue Mar 30 09:00, 3 to Tue Mar 30 09:00",
		"every monday till the end of the month":         "Mon Mar 15 09:00, Mon Mar 22 09:00, Mon Mar 29 09:00, 3 to Mon Mar 29 09:00",
		"every weekday in april at 9":                    "Thu Apr 1 09:00, Fri Apr 2 09:00, Mon Apr 5 09:00, 22 to Fri Apr 30 09:00",
		"every day this week":                            "Thu Mar 11 09:00, Fri Mar 12 09:00, Sat Mar 13 09:00, 4 to Sun Mar 14 09:00",
		"hourly from 9 to 4":                             "Wed Mar 10 15:00, Wed Mar 10 16:00, Thu Mar 11 09:00, …",
		"every 4 hours between 9 and 5 on mondays":       "Mon Mar 15 09:00, Mon Mar 15 13:00, Mon Mar 15 17:00, …",
		"every weekday every 3 hours from 10 to 3":       "Thu Mar 11 10:00, Thu Mar 11 13:00, Fri Mar 12 10:00, …",
		"every 45 minutes from 8:30 am to noon tomorrow": "Thu Mar 11 08:30, Thu Mar 11 09:15, Thu Mar 11 10:00, 5 to Thu Mar 11 11:30",
		"every 4 hours from 10 pm to 6 am":               "Wed Mar 10 22:00, Thu Mar 11 02:00, Thu Mar 11 06:00, …",
		"every 2 hours from 9 to 5 until friday":         "Wed Mar 10 15:00, Wed Mar 10 17:00, Thu Mar 11 09:00, 12 to Fri Mar 12 17:00",
		"the first monday of each month":                 "Mon Apr 5 09:00, Mon May 3 09:00, Mon Jun 7 09:00, …",
		"every second friday of the month at 3":          "Fri Mar 12 15:00, Fri Apr 9 15:00, Fri May 14 15:00, …",
		"on the last friday of every month":              "Fri Mar 26 09:00, Fri Apr 30 09:00, Fri May 28 09:00, …",
		"every last friday of the month":                 "Fri Mar 26 09:00, Fri Apr 30 09:00, Fri May 28 09:00, …",
	} {
		w, isTime := english.ReadTime(text)
		rules, err := w.Rules(wednesday(t), when.Daytime)
		if !isTime || err != nil || len(rules) != 1 {
			t.Errorf("%q is read: %t, and gives %v, %v", text, isTime, rules, err)
		} else if got := rings(when.RuleFrom(rules[0].Message()), wednesday(t)); got != want {
			t.Errorf("%q\n gives %s\n want  %s", text, got, want)
		}
	}
}

func TestSkips(t *testing.T) {
	now := wednesday(t)
	rules, _ := parse(t, "every day at 8 am for 5 days").Rules(now, when.Daytime)
	tomorrow, _ := parse(t, "tomorrow").Stretches(now)
	saturday := at(t, "America/New_York", "2027-03-13 08:00")
	rule := rules[0].Without(tomorrow[0], now).Without(when.Stretch{From: saturday, To: saturday}, now)
	if got := rings(when.RuleFrom(rule.Message()), now); got != "Fri Mar 12 08:00, Sun Mar 14 08:00, Mon Mar 15 08:00, 3 to Mon Mar 15 08:00" {
		t.Errorf("got %s", got)
	}
}
