package library

import (
	"encoding/binary"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

// watcher learns from the kernel which paths have changed. It is asked before each question, so a
// file that was saved a moment ago is never missed, and nothing runs between questions. It may miss
// what another app does to Android's shared storage, or folders past the kernel's limit: scans cover those.
type watcher struct {
	mu      sync.Mutex
	fd      int
	folders map[int32]string
}

func newWatcher() *watcher {
	fd, _ := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC) // -1 fails every later call, and scans do the work
	return &watcher{fd: fd, folders: map[int32]string{}}
}

func (w *watcher) watch(folder string) {
	const changes = unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_ATTRIB
	w.mu.Lock()
	defer w.mu.Unlock()
	if id, err := unix.InotifyAddWatch(w.fd, folder, changes); err == nil {
		w.folders[int32(id)] = folder
	}
}

// changed gives the documents and folders that have changed since the last call. If they are too many, it says only that.
func (w *watcher) changed() (paths map[string]bool, tooMany bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	paths = map[string]bool{}
	var buffer [16 << 10]byte
	for {
		size, err := unix.Read(w.fd, buffer[:])
		if err != nil || size <= 0 {
			return paths, tooMany
		}
		for rest := buffer[:size]; len(rest) > 0; {
			var event unix.InotifyEvent
			_, _ = binary.Decode(rest, binary.NativeEndian, &event) // the kernel gives only whole events
			end := unix.SizeofInotifyEvent + int(event.Len)
			name := unix.ByteSliceToString(rest[unix.SizeofInotifyEvent:end])
			rest = rest[end:]
			switch {
			case event.Mask&unix.IN_IGNORED != 0:
				delete(w.folders, event.Wd)
			case event.Mask&unix.IN_Q_OVERFLOW != 0 || len(paths) >= batchFiles:
				tooMany = true
			case name != "" && !isHidden(name) && (event.Mask&unix.IN_ISDIR != 0 || isDocument(name)):
				paths[filepath.Join(w.folders[event.Wd], name)] = true
			}
		}
	}
}
