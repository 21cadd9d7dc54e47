package stt

/*
#include <malloc.h>

static void trim(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
*/
import "C"

// trim gives freed memory back. glibc keeps a pool for each thread, so a stream that
// Go moves between threads would fill them all. Android's allocator needs no telling.
func trim() { C.trim() }
