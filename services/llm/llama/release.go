package llama

/*
#include <stdlib.h>
#include <llama.h>

extern bool releaseCopied(float progress, void *handle);
*/
import "C"

import (
	"fmt"
	"os"
	"runtime/cgo"
	"slices"
	"unsafe"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// mappedFile is a model's file, and where the library has mapped it.
type mappedFile struct {
	*os.File
	mappings []*procfs.ProcMap
}

func (f *mappedFile) findMappings() {
	path, _ := os.Readlink(fmt.Sprint("/proc/self/fd/", f.Fd()))
	self, _ := procfs.Self()
	all, _ := self.ProcMaps()
	f.mappings = slices.DeleteFunc(all, func(span *procfs.ProcMap) bool { return !span.Perms.Shared || span.Pathname != path })
}

// release lets go of the file's pages. Those that are used again come back from the page cache.
func (f *mappedFile) release() {
	for _, span := range f.mappings {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, span.StartAddr, span.EndAddr-span.StartAddr, unix.MADV_DONTNEED)
	}
}

// releaseWhileLoading has the pages released after each tensor, so that repacked weights are never resident twice.
func (f *mappedFile) releaseWhileLoading(params *C.struct_llama_model_params) (done func()) {
	handle := cgo.NewHandle(f)
	pointer := (*cgo.Handle)(C.malloc(C.size_t(unsafe.Sizeof(handle))))
	*pointer = handle
	params.progress_callback, params.progress_callback_user_data = C.llama_progress_callback(C.releaseCopied), unsafe.Pointer(pointer)
	return func() {
		C.free(unsafe.Pointer(pointer))
		handle.Delete()
	}
}

//export releaseCopied
func releaseCopied(progress C.float, handle unsafe.Pointer) C.bool {
	// At the end the library unmaps parts of the file, and their addresses may then be anything's.
	if progress >= 1 {
		return true
	}
	f := (*cgo.Handle)(handle).Value().(*mappedFile)
	if f.mappings == nil {
		f.findMappings()
	}
	f.release()
	return true
}
