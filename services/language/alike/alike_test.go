package alike_test

import (
	"slices"
	"strings"
	"testing"

	"pipit/services/language/alike"
)

func best(said string, names ...string) []string {
	found, _ := alike.Best(said, names, func(name string) []string { return []string{name} })
	return found
}

func TestNamesThatMeanTheSame(t *testing.T) {
	for pair := range strings.SplitSeq("shawn=Sean,john=Jon Snow,catherine=Kathryn,jeff=Geoff,steven=Stephen,kris=Chris,sara=Sarah,brian=Bryan,jose=José,obrien=O’Brien,"+
		"what's app=WhatsApp,you tube=YouTube,fire fox=Firefox,mohammed=Muhammad,jhon=John,sam=Samantha,claire=Clare,ann marie=Anne-Marie,fill=Phil,jayne=Jane,erik=Eric,zack=Zach,李明=李明,cathy=Kathie,a j=AJ", ",") {
		if said, name, _ := strings.Cut(pair, "="); best(said, name) == nil {
			t.Errorf("%q does not find %q", said, name)
		}
	}
}

func TestNamesThatDiffer(t *testing.T) {
	for pair := range strings.SplitSeq("tim=Tom,mark=Mary,jason=Mason,maria=Mario,joan=John,dana=Dan,jane=Jan,sam hill=Sam Lee,room 12=Room 13,=Sam,?=Sam,mom=Tom,bob=Rob,harry=Ari", ",") {
		if said, name, _ := strings.Cut(pair, "="); best(said, name) != nil {
			t.Errorf("%q finds %q", said, name)
		}
	}
}

func TestTheCloserNameWins(t *testing.T) {
	names := []string{"Sam Hill", "Sam Lee", "Samantha", "Jon", "John", "Jon Snow"}
	for said, want := range map[string][]string{"sam": {"Sam Hill", "Sam Lee"}, "jon": {"Jon"}, "sam hil": {"Sam Hill"}, "john snow": {"Jon Snow"}} {
		if got := best(said, names...); !slices.Equal(got, want) {
			t.Errorf("%q finds %q", said, got)
		}
	}
}

func TestGist(t *testing.T) {
	for a, b := range map[string]string{"buying the eggs": "buy egg", "mopping": "mop", "berries": "a berry", "tomatoes": "tomato", "my apples": "apple", "calling Sam": "to call sam"} {
		if alike.Gist(a) != alike.Gist(b) {
			t.Errorf("%q is %q, but %q is %q", a, alike.Gist(a), b, alike.Gist(b))
		}
	}
}
