package gctune

import (
	"slices"
	"testing"
)

func TestOnlyPagesThatTheFileCanGiveBackAreDropped(t *testing.T) {
	entry := func(heading, anonymous, swap string) string {
		return heading + "\nRss: 64 kB\nAnonymous: " + anonymous + " kB\nSwap: " + swap + " kB\nVmFlags: rd mr\n"
	}
	smaps := entry("1000-2000 r-xp 0 08:01 7 /bin/pipitd", "0", "0") +
		entry("2000-3000 r--p 0 08:01 7 /bin/pipitd", "4", "0") +
		entry("3000-4000 r--p 0 08:01 7 /bin/pipitd", "0", "4") +
		entry("4000-5000 rw-p 0 08:01 7 /bin/pipitd", "0", "0") +
		entry("5000-6000 r-xp 0 08:01 9 /lib/libc.so", "0", "0") +
		entry("6000-8000 r--p 0 08:01 7 /bin/pipitd", "0", "0")
	want := []mapping{{0x1000, 0x2000}, {0x6000, 0x8000}}
	if got := cleanMappings(smaps, "/bin/pipitd"); !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}
