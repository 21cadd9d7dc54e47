package everyday_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pipit/clients/testbed"
	"pipit/plugins/everyday"
	"pipit/plugins/sdk/sdktest"
)

func TestTheStopwatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := sdktest.New(t, everyday.New())
		for _, step := range []struct {
			after          time.Duration
			command, reply string
		}{
			{0, "stop", "the stopwatch is not running"},
			{0, "start", "The stopwatch is running."},
			{12340 * time.Millisecond, "start", "The stopwatch is already running, at 12.3 seconds."},
			{660 * time.Millisecond, "lap", "Lap 1 took 13.0 seconds. The total is 13.0 seconds."},
			{time.Minute, "lap", "Lap 2 took 1 minute. The total is 1 minute and 13 seconds."},
			{time.Second, "stop", "The stopwatch has stopped at 1 minute and 14 seconds."},
			{time.Hour, "", "The stopwatch is stopped at 1 minute and 14 seconds."},
			{0, "resume", "The stopwatch is running on from 1 minute and 14 seconds."},
			{46 * time.Second, "", "The stopwatch is at 2 minutes."},
			{0, "restart", "The stopwatch is running from zero. It had reached 2 minutes."},
			{0, "reset", "The stopwatch is at zero."},
			{time.Hour, "", "The stopwatch is not running."},
		} {
			if time.Sleep(step.after); step.command == "" {
				host.Expect("read_stopwatch", "{}", step.reply)
			} else {
				host.Expect("control_stopwatch", `{"command": "`+step.command+`"}`, step.reply)
			}
		}
		if err := os.WriteFile(filepath.Join(host.Folder, "stopwatch.json"), []byte("{"), 0o600); err != nil {
			t.Fatal(err)
		}
		host.Expect("read_stopwatch", "{}", `what the stopwatch had counted cannot be read: say "reset the stopwatch"`)
		host.Expect("control_stopwatch", `{"command": "reset"}`, "The stopwatch is at zero.")
	})
}

func TestChanceReachesEveryValueAndNoOther(t *testing.T) {
	host := sdktest.New(t, everyday.New())
	for _, c := range [][4]string{
		{"flip_coin", `{}`, "sides", "[[heads] [tails]]"},
		{"roll_dice", `{}`, "total", "[1 2 3 4 5 6]"},
		{"roll_dice", `{"count": 2, "sides": 2}`, "total", "[2 3 4]"},
		{"pick_number", `{"from": 2, "to": -1}`, "number", "[-1 0 1 2]"},
		{"pick_number", `{"from": 0, "to": 0}`, "number", "[0]"},
	} {
		seen := map[string]bool{}
		for range 300 {
			seen[fmt.Sprint(host.Call(c[0], c[1]).Result[c[2]])] = true
		}
		if got := fmt.Sprint(slices.Sorted(maps.Keys(seen))); got != c[3] {
			t.Errorf("%s %s gives %s", c[0], c[1], got)
		}
	}
}

func TestSpellingIsCheckedOrSaysThatItIsNot(t *testing.T) {
	testbed.Program(t, "aspell")
	host := sdktest.New(t, everyday.New())
	host.Expect("spell_word", `{"word": "february"}`, `"february" is F, E, B, R, U, A, R, Y.`)
	host.Expect("spell_word", `{"word": "colour color"}`, `"colour" is C, O, L, O, U, R. "color" is C, O, L, O, R.`)
	host.Expect("spell_word", `{"word": "it’s"}`, `"it’s" is I, T, apostrophe, S.`)
	host.Expect("spell_word", `{"word": "recieve"}`, `"recieve" is not in my dictionary. The nearest is "receive": R, E, C, E, I, V, E.`)
	host.Expect("spell_word", `{"word": "40"}`, "I spell words, of up to 60 letters in all")
	t.Setenv("PATH", "")
	host.Expect("spell_word", `{"word": "teh"}`, `"teh", as it reached me, is T, E, H. I cannot check that until aspell and aspell-en are installed.`)
}

func TestTheKitchen(t *testing.T) {
	host := sdktest.New(t, everyday.New())
	for params, reply := range map[string]string{
		`{"amount": 2, "from": "cups", "ingredient": "All-purpose flour"}`:        "2 US cups of plain flour is about 250 grams.",
		`{"amount": 100, "from": "grams", "ingredient": "sugar"}`:                 "100 grams of white sugar is about 0.5 US cups.",
		`{"from": "sticks", "to": "tablespoons", "ingredient": "butter"}`:         "1 stick of butter is about 8 tablespoons.",
		`{"from": "cups", "to": "tablespoons", "ingredient": "gravel"}`:           "1 US cup of gravel is about 16 tablespoons.",
		`{"from": "cups", "ingredient": "coconut flour"}`:                         "I do not know what a cup of coconut flour weighs",
		`{"from": "sticks", "ingredient": "celery"}`:                              "I know only sticks of butter",
		`{"amount": 8, "from": "ounces", "to": "grams", "ingredient": "raisins"}`: "8 ounces of raisins is about 227 grams.",
	} {
		host.Expect("weigh_ingredient", params, reply)
	}
	for params, reply := range map[string]string{
		`{"mark": 4}`:                        "Gas mark 4 is 180 degrees Celsius, 160 in a fan oven, or 350 Fahrenheit.",
		`{"mark": 6, "scale": "fahrenheit"}`: "Gas mark 6 is 400 degrees Fahrenheit.",
		`{"mark": 12}`:                       "the gas marks are a quarter, a half, and 1 to 10",
		`{"degrees": 425}`:                   "425 degrees Fahrenheit is gas mark 7.",
		`{"degrees": 180, "scale": "fan"}`:   "180 degrees Celsius in a fan oven is gas mark 6.",
		`{"degrees": 205}`:                   "The nearest to 205 degrees Celsius is gas mark 6, which is 200.",
		`{"degrees": 40}`:                    "no gas mark is near 40 degrees Celsius",
	} {
		host.Expect("convert_gas_mark", params, reply)
	}
}
