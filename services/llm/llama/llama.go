// Package llama is the one binding to llama.cpp: a thin layer over llama.h and
// gguf.h at the pinned version, with no policy of its own.
//
// A Model may be shared between goroutines. A Context may not.
package llama

/*
#cgo LDFLAGS: -lllama -lggml -lggml-base -lggml-cpu -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <llama.h>

// The library reports the cause of a failure only in its log, and that comes first.
static char first_error[512];
static void keep_error(enum ggml_log_level level, const char *text, void *data) {
	if (level == GGML_LOG_LEVEL_ERROR && !first_error[0]) snprintf(first_error, sizeof first_error, "%s", text);
}
static void start(void) { llama_log_set(keep_error, NULL); llama_backend_init(); }
static char *logged_error(void) { return first_error; }
static const char *library_path(void) {
	Dl_info library;
	return dladdr(llama_version(), &library) ? library.dli_fname : "";
}
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"unsafe"
)

var start = sync.OnceFunc(func() { C.start() })

var functionNames = regexp.MustCompile(`^(\w+_\w+: |error loading model: )+`)

// loggedError takes what the library logged about the call that has just failed.
func loggedError() error {
	text := strings.TrimSpace(C.GoString(C.logged_error()))
	*C.logged_error() = 0
	return errors.New(cmp.Or(strings.ToValidUTF8(functionNames.ReplaceAllString(text, ""), "?"), "llama.cpp gave no reason"))
}

// cString lends text to C until free is called.
func cString(text string) (pointer *C.char, free func()) {
	pointer = C.CString(text)
	return pointer, func() { C.free(unsafe.Pointer(pointer)) }
}

var enabledFeature = regexp.MustCompile(`(\w+) = 1\b`)

// Features names the CPU features that the library was compiled to use.
func Features() []string {
	start()
	var names []string
	for _, match := range enabledFeature.FindAllStringSubmatch(C.GoString(C.llama_print_system_info()), -1) {
		if match[1] != "LLAMAFILE" && match[1] != "REPACK" { // options of the build, not of the CPU
			names = append(names, match[1])
		}
	}
	return names
}

// Build tells one build of the library from another. Its file is part of that, since a source
// that is not a git checkout states no commit.
func Build() string {
	start()
	build := C.GoString(C.llama_version()) + C.GoString(C.ggml_commit()) + C.GoString(C.llama_print_system_info())
	if file, err := os.Stat(C.GoString(C.library_path())); err == nil {
		build += fmt.Sprint(file.Size(), file.ModTime().UnixNano())
	}
	return build
}
