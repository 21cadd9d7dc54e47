package llama

/*
#include <llama.h>
#include <ggml-cpu.h>
*/
import "C"

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"

	"pipit/services/platform/crowding"
)

// UsableCPUs counts the CPUs that this process may run on now. Android changes that when the screen goes off.
func UsableCPUs() int {
	var mask unix.CPUSet
	if err := unix.SchedGetaffinity(os.Getpid(), &mask); err != nil {
		return runtime.NumCPU()
	}
	return mask.Count()
}

// runner is a library context with its threads.
type runner struct {
	context *C.struct_llama_context
	// A pool is kept until Close, since the library still touches the one that it has just left.
	pools    map[int]*C.struct_ggml_threadpool
	wanted   int // threads
	crowding crowding.Watch
}

func (m *Model) newRunner(params C.struct_llama_context_params) (*runner, error) {
	context := C.llama_init_from_model(m.model, params)
	if context == nil {
		return nil, loggedError()
	}
	return &runner{context: context, pools: map[int]*C.struct_ggml_threadpool{}, wanted: 1}, nil
}

// SetThreads applies from the next evaluation on. Fewer are used while other programs crowd the cores.
func (r *runner) SetThreads(count int) { r.wanted = count }

func (r *runner) evaluate(call func() C.int32_t) error {
	count := r.crowding.Threads(r.wanted)
	if r.pools[count] == nil {
		// Without a pool, threads are made for each step. The least poll keeps them awake from one token to the next,
		// which writes a twentieth faster than none; with the default they spin for 150 ms after a request.
		params := C.ggml_threadpool_params_default(C.int(count))
		params.poll = 1
		r.pools[count] = C.ggml_threadpool_new(&params)
	}
	C.llama_attach_threadpool(r.context, r.pools[count], r.pools[count])
	C.llama_set_n_threads(r.context, C.int32_t(count), C.int32_t(count))
	var code C.int32_t
	if r.crowding.Run(count, func() { code = call() }); code != 0 {
		return fmt.Errorf("evaluation failed with code %d: %w", int(code), loggedError())
	}
	return nil
}

func (r *runner) close() {
	C.llama_free(r.context)
	for _, pool := range r.pools {
		C.ggml_threadpool_free(pool)
	}
}
