package lists

import (
	"strings"
	"testing"
)

func TestWhereItemsPart(t *testing.T) {
	for _, want := range []string{
		"milk|eggs|and bread", "milk|eggs", "Milk|Eggs|Bread|Butter", "apples|bananas|orange juice|and toilet paper", "cheese|ham|and bread",
		"eggs|brown bread|peanut butter|two tins of tomatoes", "rice|oat milk|coffee beans|and quinoa", "a dozen eggs|2 pints of milk",
		"fish and chips|and peas", "a pound and a half", "chocolate milk|and garlic bread", "honey yogurt", "egg noodles", "milk powder",
		"eggs|fish fingers|peas|and washing up liquid", "pasta salad", "cheese for pasta|and tea bags", "tuna in olive oil", "cream of chicken soup|and jam|and tea", "butter beans", "banana bread",
	} {
		said := strings.ReplaceAll(want, "|", " ")
		if got := strings.Join(split(said, "shopping"), "|"); got != strings.ReplaceAll(want, "|and ", "|") {
			t.Errorf("%q is parted as %q", said, got)
		}
	}
	for said, list := range map[string]string{"buy milk eggs and bread": "to-do", "wine crackers, jam": "shopping"} {
		if got := strings.Join(split(said, list), ", "); got != said {
			t.Errorf("%q is parted as %q", said, got)
		}
	}
}
