package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"pipit/clients/session"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/explain"
	"pipit/services/platform/homedir"
)

func upCommand() *cobra.Command {
	var revive bool
	command := &cobra.Command{
		Use:   "up",
		Short: "Start the launcher, or have a running one read config.toml again",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			s, running := session.Attach(homedir.Find())
			if _, err := os.Stat(s.Home.RunMarker()); revive && (running || err != nil) {
				return nil
			}
			if running {
				if err = s.Reload(command.Context()); err != nil {
					return fmt.Errorf("%s; pipit keeps running with its earlier settings", explain.Error(err))
				}
			} else if _, err = session.Start(); err != nil {
				return err
			}
			fmt.Println("pipit is up")
			return nil
		},
	}
	command.Flags().BoolVar(&revive, "revive", false, "do nothing unless the launcher was killed")
	return command
}

func downCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "down",
		Short: "Stop every service and the launcher; timers wait for the next start",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if s, running := session.Attach(homedir.Find()); running {
				if err := s.Shutdown(command.Context()); err != nil {
					return err
				}
			} else {
				_ = os.Remove(s.Home.RunMarker()) // one that was killed is not to come back
			}
			fmt.Println("pipit is down")
			return nil
		},
	}
}

type serviceStatus struct {
	Name        string   `json:"name"`
	State       string   `json:"state"`
	PID         int32    `json:"pid"`
	Socket      string   `json:"socket"`
	RSSBytes    int64    `json:"rss_bytes"`
	CPUs        []int32  `json:"cpus"`
	Restarts    int32    `json:"restarts"`
	LastError   string   `json:"last_error,omitempty"`
	Model       string   `json:"model,omitempty"`
	CPUFeatures []string `json:"cpu_features,omitempty"`
	LimitBytes  int64    `json:"limit_bytes,omitempty"`
	Note        string   `json:"note,omitempty"`
}

func statusCommand() *cobra.Command {
	command := &cobra.Command{Use: "status", Short: "Show each service's state, memory and CPUs; starts nothing", Args: cobra.NoArgs}
	asJSON := JSONFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		s, running := session.Attach(homedir.Find())
		report := &launcherv1.StatusResponse{}
		if running {
			if report, err = s.Launcher().Status(command.Context(), &launcherv1.StatusRequest{}); err != nil {
				return err
			}
		} else {
			for _, name := range rpc.Services {
				report.Services = append(report.Services, &launcherv1.ServiceStatus{Name: name, State: "stopped", Socket: s.Home.Socket(name)})
			}
		}
		if *asJSON {
			var services []serviceStatus
			for _, s := range report.Services {
				services = append(services, serviceStatus{s.Name, s.State, s.Pid, s.Socket, s.RssBytes, append([]int32{}, s.Cpus...), s.Restarts, s.LastError, s.Model, s.CpuFeatures, s.LimitBytes, s.Note})
			}
			return PrintJSON(map[string]any{
				"launcher_pid": report.LauncherPid, "launcher_socket": s.Home.Socket(rpc.Launcher), "services": services,
				"memory_room_bytes": report.MemoryRoomBytes, "processes": report.Processes, "warnings": append([]string{}, report.Warnings...),
			})
		}
		if !running {
			fmt.Println("pipit is down")
			return nil
		}
		fmt.Printf("pipit is up (pid %d), with its sockets in %s\n", report.LauncherPid, s.Home.Run)
		fmt.Printf("processes: %d; memory it may still take: %s\n\n", report.Processes, Megabytes(max(report.MemoryRoomBytes, 0)))
		return printServices(report.Services, report.Warnings)
	}
	return command
}

func printServices(services []*launcherv1.ServiceStatus, warnings []string) error {
	rows := [][]string{{"SERVICE", "STATE", "PID", "MEMORY", "LIMIT", "CPUS", "RESTARTS", "MODEL"}}
	var notes strings.Builder
	for _, s := range services {
		pid, memory, limit, cpus := "-", "-", "-", "-"
		if s.Pid != 0 {
			pid, memory, limit = fmt.Sprint(s.Pid), Megabytes(s.RssBytes), Megabytes(s.LimitBytes)
			cpus = strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Cpus), "[]"), " ", ",")
		}
		rows = append(rows, []string{s.Name, s.State, pid, memory, limit, cpus, fmt.Sprint(s.Restarts), s.Model})
		if len(s.CpuFeatures) > 0 {
			fmt.Fprintf(&notes, "\n%s uses these CPU features: %s", s.Name, strings.Join(s.CpuFeatures, " "))
		}
		if s.LastError != "" {
			fmt.Fprintf(&notes, "\n%s last failed: %s", s.Name, s.LastError)
		}
		if s.Note != "" {
			fmt.Fprintf(&notes, "\n%s: %s", s.Name, s.Note)
		}
	}
	for _, warning := range warnings {
		fmt.Fprintf(&notes, "\nwarning: %s", warning)
	}
	if err := PrintTable(rows); err != nil {
		return err
	}
	_, err := fmt.Println(Printable(notes.String()))
	return err
}
