package words

import "testing"

func TestARevisedTimeKeepsWhatWasNotSaidAgain(t *testing.T) {
	for _, c := range []struct{ old, said, want string }{
		{"in ten minutes", "twenty", "in twenty minutes"},
		{"in 2 hours", "3", "in 3 hours"},
		{"in ten minutes", "6:30", "6:30"},
		{"in ten minutes", "eight thirty", "eight thirty"},
		{"in ten minutes", "at eight", "at eight"},
		{"on the first of every month", "on the 29th of January", "on the 29th of January"},
	} {
		if got := English().ReviseTime(c.old, c.said); got != c.want {
			t.Errorf("%q and then %q gives %q, want %q", c.old, c.said, got, c.want)
		}
	}
}

func TestAnyTimeCanBeRevisedByAnyOther(t *testing.T) {
	times := []string{
		"in ten minutes", "every two hours", "hourly from 9 to 5", "from 2 to 4 on Friday", "tomorrow", "tonight", "at seven tonight",
		"eight", "half eight", "at 6:30", "every Friday at four", "2027-03-01T09:00:00Z", "next week",
	}
	for _, old := range times {
		for _, said := range times {
			revised := English().ReviseTime(old, said)
			if _, isTime := English().ReadTime(revised); !isTime {
				t.Errorf("%q and then %q gives %q, which is no time", old, said, revised)
			}
		}
	}
}
