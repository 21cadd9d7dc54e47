package terms

import "testing"

func TestCover(t *testing.T) {
	for _, c := range []struct {
		recorded, asked string
		want            bool
	}{
		{"took my morning tablets", "take my pills", true},
		{"I've watered the plants", "water the plant", true},
		{"changed the filter", "change the filters", true},
		{"emptied the bins", "empty the trash", true},
		{"mopped the floor", "mop the floor", true},
		{"filled the bird feeder", "fill the bird feeder", true},
		{"weeded the beds", "weed the beds", true},
		{"Wi-Fi password at the café is fern", "the cafe's wifi password", true},
		{"the car is on level 3", "parked", true},
		{"meet Jo in the park", "parked", false},
		{"unlocked the door", "lock the door", false},
		{"took my vitamins", "take my pills", false},
		{"took my pills", "take my evening pills", false},
		{"fed the cat", "feed the dog", false},
		{"took care of it", "the car", false},
		{"anything at all", "it", false},
	} {
		if got := Of(c.recorded).Cover(Of(c.asked)); got != c.want {
			t.Errorf("%q %v covers %q %v: %t", c.recorded, Of(c.recorded), c.asked, Of(c.asked), got)
		}
	}
}
