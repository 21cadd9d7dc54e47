package daemon

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pipit/launcher/guard"
	"pipit/proto/rpc"
	"pipit/services/platform/disk"
	"pipit/services/platform/gctune"
	"pipit/services/platform/homedir"
)

// fullBelow is the free space under which a database's log may no longer fit.
const fullBelow = 10 * guard.MB

// chores gives the work that the guard has done now and then.
func (s *server) chores() func(idle bool) {
	wasFull := false
	return func(idle bool) {
		warning, keep := diskWarning(s.home), int64(s.settings.Load().Launcher.CacheMB)*guard.MB
		if warning != "" {
			if keep = 0; !wasFull {
				s.publish(rpc.NewEvent(rpc.Launcher, "DISK FULL", warning, 0))
			}
		}
		wasFull = warning != ""
		trim(s.home.Cache, keep)
		disk.KeepReserve(s.home)
		if idle {
			gctune.TrimWorkingSet()
		}
	}
}

func diskWarning(home homedir.Home) string {
	free, known := disk.Free(home.State)
	if !known || free >= fullBelow {
		return ""
	}
	return fmt.Sprintf("the disk that holds %s is full (%d MB free): make room, or nothing new can be saved", home.State, free/guard.MB)
}

// trim keeps the newest files under a folder that fit in that many bytes.
func trim(folder string, keep int64) {
	type file struct {
		path string
		fs.FileInfo
	}
	var files []file
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				files = append(files, file{path, info})
			}
		}
		return nil
	})
	slices.SortFunc(files, func(a, b file) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if file.Size() > keep {
			_ = os.Remove(file.path)
		} else {
			keep -= file.Size()
		}
	}
}
