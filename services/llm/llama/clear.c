// The library fills each new buffer with zeros, which makes all of it resident: the whole context however
// little is used, and for a BERT 100 MB of logits that it never writes. This definition takes the place
// of the library's, and has the kernel supply the zeros when a page is first used.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <ggml-backend.h>

static bool zero_lazily(char *start, size_t size) {
	size_t page = sysconf(_SC_PAGESIZE);
	if (size < 2 * page) return false;
	size_t before = -(uintptr_t)start % page, after = (uintptr_t)(start + size) % page;
	memset(start, 0, before);
	memset(start + size - after, 0, after);
	return madvise(start + before, size - before - after, MADV_DONTNEED) == 0;
}

void ggml_backend_buffer_clear(ggml_backend_buffer_t buffer, uint8_t value) {
	bool from_malloc = ggml_backend_buffer_get_type(buffer) == ggml_backend_cpu_buffer_type();
	if (from_malloc && value == 0 && zero_lazily(ggml_backend_buffer_get_base(buffer), ggml_backend_buffer_get_size(buffer))) return;
	void (*clear)(ggml_backend_buffer_t, uint8_t) = dlsym(RTLD_NEXT, "ggml_backend_buffer_clear");
	clear(buffer, value);
}
