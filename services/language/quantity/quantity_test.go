package quantity_test

import (
	"strings"
	"testing"

	"pipit/services/language"
)

var english = language.English()

func check(t *testing.T, read func([]string) (float64, bool), valid map[string]float64, invalid ...string) {
	t.Helper()
	for said, want := range valid {
		if got, ok := read(strings.Fields(said)); !ok || got != want {
			t.Errorf("%q is %v, %v; want %v", said, got, ok, want)
		}
	}
	for _, said := range invalid {
		if got, ok := read(strings.Fields(said)); ok {
			t.Errorf("%q was read as %v", said, got)
		}
	}
}

func TestNumber(t *testing.T) {
	check(t, english.ReadNumber, map[string]float64{
		"0": 0, "zero": 0, "-4": -4, ".5": 0.5, "1,200.25": 1200.25, "two hundred and five": 205, "a thousand": 1000,
		"nineteen hundred": 1900, "two million three hundred thousand and one": 2300001, "2.5 million": 2.5e6,
		"a half": 0.5, "three quarters": 0.75, "one and a half": 1.5, "1 1/2": 1.5, "3/4": 0.75, "two dozen": 24,
		"minus three point one four": -3.14, "point five": 0.5, "one point oh five": 1.05, "two point twenty five": 2.25,
		"two point three million": 2.3e6, "one and a half thousand": 1500, "half a million": 5e5, "three trillion": 3e12,
		"five thousand million": 5e9, "two thousand five hundred million": 2.5e9, "a million million": 1e12,
		"a million and a half": 1.5e6, "a dozen and a half": 18, "two and a half dozen": 30, "half a dozen": 6, "3 dozen": 36, "2 million and a quarter": 2.25e6,
		"half of a hundred and seventy five": 87.5, "a quarter of a million": 250e3, "three quarters of a million": 750e3, "a couple of hundred": 200, "2 and a 1/2": 2.5, "1 million two hundred": 1000200,
		"a hundred and two thirds": 302.0 / 3, "nought point five": 0.5, "010": 10, "-1 point five": -1.5,
	}, "", "a", "and", "one twenty", "five five", "1,5", "1e5", "1/0", "point", "three point", "nan", "-", "two and", "minus", "1 2",
		"one million two million", "five thousand two thousand", "0,500", "1234,567", ",500")
}

func TestDuration(t *testing.T) {
	check(t, english.ReadDuration, map[string]float64{
		"90s": 90, "1h30m": 5400, "half an hour": 1800, "a half hour": 1800, "an hour and a half": 5400, "1.5 hours": 5400,
		"one and a half minutes": 90, "two minutes and ten seconds": 130, "three quarters of an hour": 2700,
		"a couple of minutes": 120, "one hour twenty": 4800, "five more minutes": 300,
		"3 hours 45": 13500, "1 minute 30": 90, "an hour and fifteen": 4500, "an hour oh five": 3900, "2 and a 1/2 minutes": 150, "2½ hours": 9000, "1/2h": 1800,
		"an hour and half": 5400, "an hour and three quarters": 6300, "a minute and a 1/2": 90, "a fortnight": 1209600, "half a dozen minutes": 360,
	}, "", "five", "minutes", "ten seconds two minutes", "-5 minutes", "five minutes and", "two an hour", "5 minutes and 8", "3 hours 75", "2 days 5", "10 minutes one")
}

func TestDigits(t *testing.T) {
	for said, want := range map[string]string{
		"oh seven double 4 one two three": "0744123", "triple five oh one double oh": "5550100", "one eight hundred five five five twelve twelve": "18005551212",
		"plus four four twenty seventy nine 46": "+44207946", "five five five two thousand": "5552000", "treble 9": "999", "double 4123": "44123",
		"five double": "", "double double four": "", "double twelve": "", "four plus four": "", "hundred": "", "five a five": "", "plus": "", "": "",
	} {
		if got, _ := english.ReadDigits(strings.Fields(said)); got != want {
			t.Errorf("%q is %q, not %q", said, got, want)
		}
	}
}

func TestOrdinal(t *testing.T) {
	check(t, func(said []string) (float64, bool) { n, ok := english.ReadOrdinal(said); return float64(n), ok },
		map[string]float64{"1st": 1, "22nd": 22, "third": 3, "twenty first": 21}, "", "three", "0th", "two first", "3")
}
