package feeds

import (
	"runtime/metrics"
	"sync"
	"time"

	"pipit/services/platform/gctune"
)

const (
	// The work of one round of polls has pauses, but shorter ones than this.
	tidyAfter = 150 * time.Millisecond
	// Allocating this much is a rough sign that there is something to tidy.
	worthTidying = 1 << 20
)

// tidier does at the end of a burst of work what would otherwise happen at a bad time: SQLite
// would flush its log on a reading's way to an alert, and Go would hand memory back in small wake-ups.
type tidier struct {
	mu        sync.Mutex
	timer     *time.Timer
	allocated uint64
}

func (s *swarm) tidySoon(busy bool) {
	if s.tidier.timer == nil {
		s.tidier.timer = time.AfterFunc(tidyAfter, s.tidy)
	}
	if s.tidier.timer.Stop(); !busy {
		s.tidier.timer.Reset(tidyAfter)
	}
}

func (s *swarm) tidy() {
	s.tidier.mu.Lock()
	defer s.tidier.mu.Unlock()
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	if allocated := sample[0].Value.Uint64(); allocated-s.tidier.allocated >= worthTidying {
		s.tidier.allocated = allocated
		_, _ = s.db.Exec(`PRAGMA wal_checkpoint(PASSIVE); PRAGMA shrink_memory`) // SQLite does it later if this fails
		gctune.ReleaseGarbage()
	}
}
