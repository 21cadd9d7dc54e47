package llama

/*
#include <ggml-cpu.h>

static void pack_vector(const float *values, void *packed, int width) {
	ggml_get_type_traits_cpu(GGML_TYPE_Q8_K)->from_float(values, packed, width);
}
static void multiply_rows(const char *rows, int count, int width, const void *packed, float *products) {
	ggml_vec_dot_t dot = ggml_get_type_traits_cpu(GGML_TYPE_TQ2_0)->vec_dot;
	size_t row_bytes = ggml_row_size(GGML_TYPE_TQ2_0, width);
	for (int i = 0; i < count; i++) dot(width, &products[i], 0, rows + i * row_bytes, 0, packed, 0, 1);
}
*/
import "C"

import (
	"encoding/binary"
	"unsafe"
)

// Rows of two-bit numbers, from -1 to 2, in the library's TQ2_0 layout. That type stores only up
// to 1, but its kernels multiply by whatever two bits hold; the tests of package sketch show it.
const (
	// TwoBitBlock is what a row's length must be a multiple of.
	TwoBitBlock      = 256
	twoBitBlockBytes = TwoBitBlock/4 + 2
	halfFloatOne     = 0x3c00
)

// TwoBitBytes is the size of a packed row.
func TwoBitBytes(width int) int { return width / TwoBitBlock * twoBitBlockBytes }

// PackTwoBit fills a row from numbers that are each stored plus 1.
func PackTwoBit(row []byte, codes []uint8) {
	for ; len(codes) > 0; row, codes = row[twoBitBlockBytes:], codes[TwoBitBlock:] {
		for i := range TwoBitBlock / 4 {
			at := i/32*128 + i%32
			row[i] = codes[at] | codes[at+32]<<2 | codes[at+64]<<4 | codes[at+96]<<6
		}
		binary.NativeEndian.PutUint16(row[TwoBitBlock/4:], halfFloatOne)
	}
}

// Multiplier is a vector, rounded to eight bits, to multiply such rows by.
type Multiplier struct{ packed []float32 }

// NewMultiplier takes a vector of a row's length.
func NewMultiplier(values []float32) Multiplier {
	start()
	m := Multiplier{make([]float32, len(values))}
	C.pack_vector((*C.float)(&values[0]), unsafe.Pointer(&m.packed[0]), C.int(len(values)))
	return m
}

// Multiply gives a product for each row.
func (m Multiplier) Multiply(products []float32, rows []byte) {
	rows = rows[:len(products)*TwoBitBytes(len(m.packed))]
	C.multiply_rows((*C.char)(unsafe.Pointer(&rows[0])), C.int(len(products)), C.int(len(m.packed)), unsafe.Pointer(&m.packed[0]), (*C.float)(&products[0]))
}
