package piper

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"pipit/services/platform/termux"
)

// A voice is too small to keep more threads busy.
const mostThreads = 4

// StartRuntime loads ONNX Runtime: pipit's own copy on Linux, and Termux's package on a phone.
var StartRuntime = sync.OnceValue(func() error {
	// Whichever version is found, it must not report to its makers.
	_ = os.Setenv("ORT_DISABLE_TELEMETRY", "1")
	library := "libonnxruntime.so"
	if prefix := termux.Prefix(); prefix != "" {
		library = filepath.Join(prefix, "lib", library) // Android's linker does not look there by itself
	}
	ort.SetSharedLibraryPath(library)
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return fmt.Errorf("ONNX Runtime does not load: %w", err)
	}
	return ort.DisableTelemetry()
})

// network is a model with one output of floats.
type network struct{ session *ort.DynamicAdvancedSession }

func newNetwork(model []byte, inputs []string, output string) (network, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return network{}, err
	}
	defer destroy(options)
	err = errors.Join(
		options.SetIntraOpNumThreads(min(runtime.NumCPU(), mostThreads)),
		// Threads would otherwise spin after each sentence, on a battery.
		options.AddSessionConfigEntry("session.intra_op.allow_spinning", "0"),
		// These keep the memory of the longest sentence for good.
		options.SetCpuMemArena(false), options.SetMemPattern(false),
	)
	if err != nil {
		return network{}, err
	}
	session, err := ort.NewDynamicAdvancedSessionWithONNXData(model, inputs, []string{output}, options)
	return network{session}, err
}

// input makes a tensor when it is wanted.
type input func() (ort.Value, error)

func tensor[T ort.TensorData](values []T, shape ...int) input {
	return func() (ort.Value, error) {
		var dimensions ort.Shape
		for _, size := range shape {
			dimensions = append(dimensions, int64(size))
		}
		return ort.NewTensor(dimensions, values)
	}
}

// running lets one run go at a time. Each uses every thread, so more would only take more memory.
var running sync.Mutex

// run gives the output's values, and the size of its last dimension.
func (n network) run(inputs ...input) (values []float32, width int, err error) {
	running.Lock()
	defer running.Unlock()
	var tensors []ort.Value
	for _, makeTensor := range inputs {
		made, err := makeTensor()
		if err != nil {
			return nil, 0, err
		}
		defer destroy(made)
		tensors = append(tensors, made)
	}
	outputs := []ort.Value{nil}
	if err := n.session.Run(tensors, outputs); err != nil {
		return nil, 0, err
	}
	defer destroy(outputs[0])
	output, ok := outputs[0].(*ort.Tensor[float32])
	if !ok || len(output.GetShape()) == 0 {
		return nil, 0, errNotPiper
	}
	shape := output.GetShape()
	return output.GetData(), int(shape[len(shape)-1]), nil // the binding has copied it into Go's memory
}

// destroy frees what ONNX Runtime holds for an object. Nothing can be done about a failure.
func destroy(object interface{ Destroy() error }) { _ = object.Destroy() }
