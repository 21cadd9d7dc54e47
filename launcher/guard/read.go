package guard

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"time"

	"pipit/launcher/supervisor"
)

const (
	helperLimitMB = 300
	// stalledPercent is of the last ten seconds, in which every task waited for memory.
	stalledPercent = 25
)

// Read measures the machine and pipit's processes now.
func (g *Guard) Read() Reading {
	g.mu.Lock()
	defer g.mu.Unlock()
	file := g.settings()
	type running struct {
		watched
		supervisor.Run
	}
	runs := map[int]running{}
	for _, service := range g.services {
		if run, ok := service.Running(); ok {
			runs[run.PID] = running{service, run}
		}
	}
	if time.Since(g.lastRead) > 2*restingTick {
		g.table.foreign = nil // their numbers may have been used again
	}
	g.lastRead = time.Now()

	r := Reading{Room: math.MaxInt64, Account: "/proc/meminfo cannot be read", Stalled: g.stalled()}
	held := footprint{mapped: map[string]int64{}}
	var returning int64
	members := g.table.members()
	for pid, stat := range members {
		top := branch(members, pid)
		if top == 0 && pid != os.Getpid() {
			continue
		}
		r.Count++
		program, resident, mapped := stat.Comm, int64(stat.ResidentMemory()), g.table.mapped(pid)
		if _, alive := runs[top]; !alive && g.wasKilled(top) {
			returning += resident - mapped
			continue
		}
		if run, ok := runs[top]; ok {
			process := Process{PID: pid, Name: stat.Comm, Service: run.Name, Rank: run.rank, Age: time.Since(run.Started), Resident: resident}
			if stat.Comm == members[os.Getpid()].Comm {
				process.Shared = mapped
			}
			if process.Helper = pid != top; process.Helper {
				process.Limit = int64(cmp.Or(file.Launcher.LimitsMB.Plugin, max(helperLimitMB, file.Tools.PluginMemoryMB))) * MB
			} else {
				process.Limit, program = run.LimitBytes, program+run.Model
				process.Spare = run.rank != Model && !run.Resident && !run.Stays
			}
			r.Processes = append(r.Processes, process)
		}
		held.add(program, resident, mapped)
	}
	r.Crowded = r.Count > file.Launcher.Processes

	if memory, err := g.table.proc.Meminfo(); err == nil && memory.MemAvailableBytes != nil {
		available := int64(*memory.MemAvailableBytes) + returning
		r.Room = available - int64(file.Launcher.FloorMB)*MB
		r.Account = fmt.Sprintf("%d MB are available, and floor_mb keeps %d MB free", available/MB, file.Launcher.FloorMB)
	}
	if budget := int64(file.Launcher.BudgetMB) * MB; budget > 0 && budget-held.total < r.Room {
		r.Room = budget - held.total
		r.Account = fmt.Sprintf("pipit holds %d MB, and budget_mb allows %d MB", held.total/MB, file.Launcher.BudgetMB)
	}
	g.addPromises(&r)
	return r
}

// wasKilled holds for a process whose memory is on its way back. On a busy
// machine that takes a while, and nothing else must be shed for it meanwhile.
func (g *Guard) wasKilled(pid int) bool {
	for _, kill := range g.lastKill {
		if kill.PID == pid && time.Since(kill.At) < listenerGrace {
			return true
		}
	}
	return false
}

// stalled asks only once where PSI is denied, as it is on Android, since each denial is logged.
func (g *Guard) stalled() bool {
	if g.noPSI {
		return false
	}
	pressure, err := g.table.proc.PSIStatsForResource("memory")
	g.noPSI = err != nil || pressure.Full == nil
	return !g.noPSI && pressure.Full.Avg10 >= stalledPercent
}

// footprint adds up resident memory, with each program's mapped files once.
// PSS would be exact, but the kernel takes milliseconds to work out a model's.
type footprint struct {
	total  int64
	mapped map[string]int64
}

func (f *footprint) add(program string, resident, mapped int64) {
	f.total += resident - min(mapped, f.mapped[program])
	f.mapped[program] = max(mapped, f.mapped[program])
}
