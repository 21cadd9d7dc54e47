package clock

import (
	"testing"
	"testing/synctest"
	"time"

	"pipit/plugins/sdk/sdktest"
)

func TestCalendarQuestions(t *testing.T) {
	t.Setenv("TZ", "UTC")
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2027, time.June, 15, 12, 0, 0, 0, time.UTC)))
		host := sdktest.New(t, New())
		for params, want := range map[string]string{
			`"between", "when": "9:15am", "until": "5:40pm"`:         "From 9:15 AM to 5:40 PM is 8 hours and 25 minutes.",
			`"between", "when": "9", "until": "5"`:                   "From 9:00 AM to 5:00 PM is 8 hours.",
			`"between", "when": "10 pm", "until": "6"`:               "From 10:00 PM to 6:00 AM is 8 hours.",
			`"between", "when": "now", "until": "tomorrow at 9 am"`:  "From 12:00 PM today to 9:00 AM tomorrow is 21 hours.",
			`"between", "when": "December 20", "until": "January 3"`: "From Monday, December 20, 2027 to Monday, January 3, 2028 is 14 days.",
			`"between", "when": "March 3", "until": "July 1"`:        "From Wednesday, March 3, 2027 to Thursday, July 1, 2027 is 120 days.",
			`"between", "when": "March 3", "until": "today"`:         "From Wednesday, March 3, 2027 to Tuesday, June 15, 2027 is 104 days.",
			`"between", "when": "May 1 2020", "until": "May 1 2019"`: "the second of those times comes before the first",
			`"between", "when": "9 am", "until": "fiev pm"`:          `I do not know what "fiev" means in a time`,
			`"leap_year", "when": "2028"`:                            "Yes, 2028 is a leap year.",
			`"leap_year", "event": "1900"`:                           "No, 1900 is not a leap year. The next is 1904.",
			`"leap_year", "event": "twenty twenty four"`:             "Yes, 2024 is a leap year.",
			`"leap_year", "when": "next year"`:                       "Yes, 2028 is a leap year.",
			`"leap_year"`:                                            "No, 2027 is not a leap year. The next is 2028.",
			`"leap_year", "event": "Bob"`:                            `I cannot read "Bob" as a year`,
			`"next_leap_year"`:                                       "The next leap year is 2028.",
			`"next_leap_year", "event": "2096"`:                      "The next leap year is 2104.",
			`"age", "event": "March 1984"`:                           "They are 43.",
			`"age", "when": "in October 1984"`:                       "They are 42.",
			`"age", "event": "June 1984"`:                            "They are 42, or 43 once their birthday in 2027 has come.",
			`"age", "event": "nineteen eighty four"`:                 "They are 42, or 43 once their birthday in 2027 has come.",
			`"age", "when": "June 15 2000"`:                          "They are 27.",
			`"age", "when": "June 16 2000"`:                          "They are 26.",
			`"age", "event": "2030"`:                                 "that date is still to come",
		} {
			host.Expect("get_time", `{"of": `+params+`}`, want)
		}
	})
}
