// Package malloc tends the C heap of an executable that links a native library.
package malloc

/*
#include <malloc.h>

static void trim(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
*/
import "C"

// Trim gives freed memory back. glibc keeps a pool for each thread, so work that
// Go moves between threads would fill them all. Android's allocator needs no telling.
func Trim() { C.trim() }
