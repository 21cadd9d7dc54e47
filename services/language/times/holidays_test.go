package times_test

import (
	"testing"
	"time"
)

func TestDates(t *testing.T) {
	for _, c := range [][3]string{
		{"easter", "2024-01-01", "2024-03-31 09:00"}, {"on Easter Sunday at 5 pm", "2024-04-01", "2025-04-20 17:00"}, {"Easter 2038", "2024-01-01", "2038-04-25 09:00"},
		{"easter", "1981-01-01", "1981-04-19 09:00"}, {"Easter Monday morning", "2027-01-01", "2027-03-29 08:00"}, {"next good friday", "2027-01-01", "2027-03-26 09:00"},
		{"Easter next year", "2027-01-01", "2028-04-16 09:00"}, {"Thanksgiving Day", "2024-11-28", "2024-11-28 09:00"}, {"St. Patrick’s Day", "2024-03-18", "2025-03-17 09:00"},
		{"at noon on Boxing Day", "2024-01-01", "2024-12-26 12:00"}, {"the day before Easter at noon", "2027-01-01", "2027-03-27 12:00"},
		{"two weeks before Christmas at 6 pm", "2027-01-01", "2027-12-11 18:00"},
		{"every year on Christmas Eve", "2027-01-01", "2027-12-24 09:00"},
		{"birthday", "2024-01-01", ""}, {"boxing", "2024-01-01", ""}, {"every year on Easter", "2024-01-01", ""}, {"Easter eggs", "2024-01-01", ""},
	} {
		now, _ := time.Parse(time.DateOnly, c[1])
		var got string
		if said, ok := english.ReadTime(c[0]); ok {
			at, _ := said.Resolve(now)
			got = at.Format("2006-01-02 15:04")
		}
		if got != c[2] {
			t.Errorf("%s after %s is %q, not %q", c[0], c[1], got, c[2])
		}
	}
}

func TestWhatAReminderIsAbout(t *testing.T) {
	for _, c := range []struct {
		earlier, last string
		want          bool
	}{
		{"", "on Easter", true}, {"", "Christmas morning", true}, {"tomorrow", "at five", true}, {"", "for Friday", true}, {"", "7:30", true},
		{"", "Christmas", false}, {"", "for Easter", false}, {"at five", "for Friday", false}, {"on Monday", "on Thursday", false}, {"tomorrow", "12", false},
		{"tomorrow", "after lunch", true}, {"at 8 am", "after breakfast", false}, {"", "a day", false}, {"", "the new year", false},
	} {
		if got := english.SaysWhen(c.earlier, c.last); got != c.want {
			t.Errorf("%+v gives %v", c, got)
		}
	}
}
