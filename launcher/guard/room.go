package guard

import (
	"fmt"
	"slices"
	"time"
)

const (
	// roomPatience is how long a start waits for idle services to leave.
	roomPatience = 300 * time.Millisecond
	// A service that holds this much has a model of some size.
	largeService = 100 * MB
	// A promise of room is kept this long for the process to appear, and this long for it to load.
	startTime, loadTime = time.Second, time.Minute
)

// Request asks for the room to start a service.
type Request struct {
	Service string
	Rank    Rank
	// Need is the most that the service holds while it loads.
	Need int64
	// Shrinks says that it holds less once it has loaded. The chat model may also drop pages, but takes them again.
	Shrinks bool
	// Headroom must be free beside that, for the others to work in.
	Headroom int64
}

// promise is room that has been granted. A model takes seconds to fill it, and it must not be granted twice meanwhile.
type promise struct {
	Request
	at time.Time
}

// Admit sheds services that go before the requested one, if that makes it fit, and then keeps the room for it.
// It gives the last reading before that promise.
func (g *Guard) Admit(request Request) (reading Reading, fits bool) {
	g.admitting.Lock()
	defer g.admitting.Unlock()
	g.forgetPromise(request.Service)
	wanted := request.Need + request.Headroom
	reading = g.Read()
	if actions := reading.makeRoom(request); len(actions) > 0 {
		for _, action := range actions {
			g.act(action)
		}
		deadline := time.Now().Add(roomPatience)
		for reading = g.Read(); reading.Free() < wanted && time.Now().Before(deadline); reading = g.Read() {
			time.Sleep(10 * time.Millisecond)
		}
	}
	if reading.Free() < wanted {
		return reading, false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.promises[request.Service] = promise{request, time.Now()}
	return reading, true
}

// makeRoom gives what must go for a request to fit. Nothing is shed in vain.
func (r Reading) makeRoom(request Request) []Action {
	wanted, before := request.Need+request.Headroom, Listener
	if request.Rank.Optional() {
		before = request.Rank
	}
	actions, left := r.shedOptional(wanted, before, "to make room for another service: "+r.Account)
	if left.Free() < wanted && request.Rank >= Model {
		// The headroom is for the small services, so sending those away would not make any.
		leaves := func(p Process) bool { return p.Spare && (request.Headroom == 0 || r.heldBy(p.Service) >= largeService) }
		for _, process := range left.services(leaves) {
			actions, left = append(actions, Action{Process: process}), left.without(process.Service)
		}
	}
	if left.Free() < wanted && request.Rank == Listener {
		for _, model := range left.services(func(p Process) bool { return p.Rank == Model }) {
			actions, left = append(actions, shed(model, "to make room for speech recognition: "+r.Account)), left.without(model.Service)
		}
	}
	if left.Free() < wanted {
		return nil
	}
	return actions
}

func (g *Guard) forgetPromise(service string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.promises, service)
}

// addPromises counts what the admitted services have yet to take. The caller holds g.mu.
func (g *Guard) addPromises(r *Reading) {
	for name, promised := range g.promises {
		age := time.Since(promised.at)
		at := slices.IndexFunc(r.Processes, func(p Process) bool { return p.Service == name && !p.Helper })
		switch {
		case age > loadTime, at < 0 && age > startTime:
			delete(g.promises, name)
		case at >= 0:
			process := &r.Processes[at]
			taken := process.Resident
			if promised.Shrinks {
				taken = g.table.peak(process.PID)
			}
			process.Promised = max(0, promised.Need-taken)
			r.Promised += process.Promised
		case !promised.Rank.Optional(): // an optional one cannot be shed before it runs, and must not keep another out
			r.Promised += promised.Need
		}
	}
	if r.Promised >= MB {
		r.Account += fmt.Sprintf(", and services that are loading will take %d MB more", r.Promised/MB)
	}
}
