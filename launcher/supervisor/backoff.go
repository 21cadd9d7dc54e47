package supervisor

import "time"

const (
	firstDelay   = 100 * time.Millisecond
	longestDelay = 30 * time.Second
	// A run of this length ends a streak of failures if it answered a call; one of longestDelay does in any case.
	steadyRun = 5 * time.Second
	// Android kills healthy processes, so this many kills in a row cost no delay.
	forgivenKills = 5
	// And however many, they keep a service down for no more than a few seconds.
	mostKillDoublings = 5
)

// exit is how a run ended.
type exit struct {
	failure string // empty if in good order
	ran     time.Duration
	killed  bool // by SIGKILL, and not the launcher's
	worked  bool // before it ended
}

// backoff decides how long a service stays down after it fails.
type backoff struct{ streak int }

func (b *backoff) succeeded() { b.streak = 0 }

func (b *backoff) failed(e exit) time.Duration {
	if e.ran >= longestDelay || e.worked && (e.killed || e.ran >= steadyRun) {
		b.streak = 1
		return 0
	}
	b.streak++
	doublings := b.streak - 1
	if e.killed {
		doublings = min(doublings-forgivenKills, mostKillDoublings)
	}
	if doublings < 0 {
		return 0
	}
	return min(firstDelay<<min(doublings, 16), longestDelay)
}
