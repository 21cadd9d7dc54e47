package aloud_test

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"pipit/services/language"
)

func TestSay(t *testing.T) {
	for written, said := range map[string]string{
		"It is 3:05 PM.":                   "It is 3 oh 5 PM.",
		"Alarm set for 7:00 a.m. tomorrow": "Alarm set for 7 AM tomorrow",
		"from 09:00-17:30":                 "from 9 o'clock to 17 30",
		"at 6pm":                           "at 6 PM",
		"at 00:00":                         "at midnight",
		"on 2027-03-22":                    "on March 22nd, 2027",
		"2027-03-11T14:05:09":              "March 11th, 2027 at 14 oh 5 and 9 seconds",
		"Friday, May 1.":                   "Friday, May 1st.",
		"It is -3°C, wind 12 km/h, 1 mm of rain.": "It is minus 3 degrees Celsius, wind 12 kilometres per hour, 1 millimetre of rain.",
		"Battery at 85%.":                         "Battery at 85 percent.",
		"6 ft is 1.83 m":                          "6 feet is 1.83 metres",
		"wait 5-10 minutes":                       "wait 5 to 10 minutes",
		"open 9am-5pm or 10-11 am":                "open 9 AM to 5 PM or 10 to 11 AM",
		"from 2019-2021":                          "from 2019 to 2021",
		"$3bn or £2.5m":                           "3 billion dollars or 2.5 million pounds",
		"in the 1990s":                            "in the 1990s",
		"$1,250.05 or £0.01 or €2.5 million":      "1,250 dollars and 5 cents or 1 penny or 2.5 million euros",
		"closed at -$37.63":                       "closed at minus 37 dollars and 63 cents",
		"Call +15550100123?":                      "Call plus 1 5 5 5 0 1 0 0 1 2 3?",
		"Call (555) 010-0123":                     "Call 5 5 5, 0 1 0, 0 1 2 3",
		"Call 911?":                               "Call 9 1 1?",
		"Call Sam (5550100)?":                     "Call Sam (5 5 5 0 1 0 0)?",
		`Send "hi" to 5550142?`:                   `Send "hi" to 5 5 5 0 1 4 2?`,
		"from 1 to 5550142?":                      "from 1 to 5550142?",
		"It is 0.0123456789.":                     "It is 0.0123456789.",
		"add 2 1/2 cups, then ¾ cup":              "add 2 and a half cups, then three quarters cup",
		"It is 1/3.":                              "It is one third.",
		"3*x^2 - 2*x + 1 = 0":                     "3 times x squared minus 2 times x plus 1 equals 0",
		"x^3/3 + C":                               "x cubed over 3 plus C",
		"-cos(x)*e^(2*x)":                         "minus cosine of x times e to the power of (2 times x)",
		"sqrt(x-1)/x^25":                          "the square root of (x minus 1) over x to the power of 25",
		"1.5e-07":                                 "1.5 times 10 to the power of minus 7",
		"See https://www.example.org/a/b?c=1.":    "See example dot org.",
		"[the page](https://example.org/x)":       "the page",
		"Write to sam.lee@example.org":            "Write to sam dot lee at example dot org",
		"* **Really** good":                       "Really good",
		"a well-known T-shirt and/or hat - fine":  "a well-known T-shirt and/or hat - fine",
		"[[h@l'oU]] \x01 50S":                     "h@l'oU 50S",
	} {
		if got := language.English().Aloud(written); got != said {
			t.Errorf("%q is said as %q, not %q", written, got, said)
		}
	}
}

func TestNothingSaidIsACommandToTheEngine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		said := language.English().Aloud(rapid.StringOf(rapid.RuneFrom([]rune("[]\x01\n 012/:-^*$½.xe(@"))).Draw(t, "text"))
		if strings.ContainsAny(said, "[]") || strings.ContainsFunc(said, unicode.IsControl) {
			t.Fatalf("%q", said)
		}
	})
}
