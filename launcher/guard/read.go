package guard

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/prometheus/procfs"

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
	held := footprint{}
	members := g.table.members()
	for pid, stat := range members {
		top := branch(members, pid)
		if top == 0 && pid != os.Getpid() {
			continue
		}
		r.Count++
		program := stat.Comm
		if run, ok := runs[top]; ok {
			process := Process{PID: pid, Name: stat.Comm, Service: run.Name, Rank: run.rank, Age: time.Since(run.Started), Resident: int64(stat.ResidentMemory())}
			if process.Helper = pid != top; process.Helper {
				process.Limit = int64(cmp.Or(file.Launcher.LimitsMB.Plugin, max(helperLimitMB, file.Tools.PluginMemoryMB))) * MB
			} else {
				process.Limit, program = run.LimitBytes, program+run.Model
				process.Spare = run.rank < Model || run.rank == Listener && !run.Resident && !file.Voice.Listen
			}
			r.Processes = append(r.Processes, process)
		}
		if file.Launcher.BudgetMB > 0 {
			held.add(g.table.proc, pid, program)
		}
	}
	r.Crowded = r.Count > file.Launcher.Processes

	if memory, err := g.table.proc.Meminfo(); err == nil && memory.MemAvailableBytes != nil {
		available := int64(*memory.MemAvailableBytes)
		r.Room = available - int64(file.Launcher.FloorMB)*MB
		r.Account = fmt.Sprintf("%d MB are available, and floor_mb keeps %d MB free", available/MB, file.Launcher.FloorMB)
	}
	if budget := int64(file.Launcher.BudgetMB) * MB; budget > 0 && budget-held.total < r.Room {
		r.Room = budget - held.total
		r.Account = fmt.Sprintf("pipit holds %d MB, and budget_mb allows %d MB", held.total/MB, file.Launcher.BudgetMB)
	}
	return r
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

func (f *footprint) add(proc procfs.FS, pid int, program string) {
	process, err := proc.Proc(pid)
	if err != nil {
		return
	}
	pages, err := process.Statm()
	if err != nil {
		return
	}
	if f.mapped == nil {
		f.mapped = map[string]int64{}
	}
	resident, mapped := int64(pages.Resident)*int64(os.Getpagesize()), int64(pages.Shared)*int64(os.Getpagesize())
	f.total += resident - min(mapped, f.mapped[program])
	f.mapped[program] = max(mapped, f.mapped[program])
}
