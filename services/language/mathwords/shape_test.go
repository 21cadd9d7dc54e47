package mathwords_test

import (
	"testing"

	"pipit/services/language"
)

func TestCalculationsAreToldFromTalk(t *testing.T) {
	for text, want := range map[string]bool{
		"six times seven": true, "x² sin(x)": true, "the square root of two": true, "12% of 40": true, "8 x 9": true,
		"seven": false, "nine to five": false, "5m": false, "the time": false, "two plus": false, "my tax": false, "": false,
	} {
		if language.English().IsCalculation(text) != want {
			t.Errorf("IsCalculation(%q) is %v", text, !want)
		}
	}
}
