package guard

import "time"

const (
	fastTick = 75 * time.Millisecond
	slowTick = time.Second
	// Feeds may run for weeks, and each reading costs a phone some battery.
	restingTick = 4 * time.Second
)

// pace says how long to wait for the next reading. The zero value is ready to use.
type pace struct {
	wait     time.Duration
	resident int64
}

// next is short while the model is loaded or batch work grows, and doubles while nothing grows. It is 0 if nothing runs.
func (p *pace) next(r Reading) time.Duration {
	var resident int64
	runs := map[Rank]bool{}
	for _, process := range r.Processes {
		resident, runs[process.Rank] = resident+process.Resident, true
	}
	switch steady := p.wait > 0 && resident < p.resident+MB && r.Room >= 0; {
	case len(r.Processes) == 0:
		p.wait = 0
	case r.Room < 0 && (runs[Model] || runs[Batch]):
		p.wait = modelGrace
	case runs[Model] || (runs[Batch] || runs[Dictation]) && !steady:
		p.wait = fastTick
	case steady:
		p.wait = min(2*p.wait, restingTick)
	default:
		p.wait = slowTick
	}
	p.resident = resident
	return p.wait
}
