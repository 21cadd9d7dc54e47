package audio

import (
	"encoding/binary"
	"math"
)

// decoder reads one sample on the 16-bit scale. It is nil for a format that is not plain samples.
func decoder(tag uint16, width int) func([]byte) float64 {
	order := binary.LittleEndian
	switch {
	case tag == tagInteger && width == 1:
		return func(b []byte) float64 { return (float64(b[0]) - 128) * 256 }
	case tag == tagInteger && width <= 8:
		return func(b []byte) float64 { return float64(int16(order.Uint16(b[width-2:]))) }
	case tag == tagFloat && width == 4:
		return func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) * 32768 }
	case tag == tagFloat && width == 8:
		return func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) * 32768 }
	case tag == tagALaw && width == 1:
		return aLaw
	case tag == tagMuLaw && width == 1:
		return muLaw
	}
	return nil
}

// In G.711 a byte is a sign, three bits of exponent and four of mantissa.
func aLaw(b []byte) float64 {
	code := int(b[0] ^ 0x55)
	size := (code&15)<<4 + 8
	if exponent := code >> 4 & 7; exponent > 0 {
		size = (size + 256) << (exponent - 1)
	}
	return float64(size * (code>>7*2 - 1))
}

func muLaw(b []byte) float64 {
	code := int(^b[0])
	size := ((code&15)<<3+132)<<(code>>4&7) - 132
	return float64(size * (1 - code>>7*2))
}

// lowAligned tells how 24 bits lie in four bytes. The standard has them at the
// top, over a zero byte, but ALSA's recorder writes them at the bottom.
func lowAligned(samples []byte) (low bool) {
	for ; len(samples) >= 4; samples = samples[4:] {
		if samples[3] != 0 && samples[3] != 0xFF {
			return false
		}
		low = low || samples[0] != 0
	}
	return low
}

func clip(sample float64) int16 {
	if math.IsNaN(sample) {
		return 0
	}
	return int16(max(min(sample, math.MaxInt16), math.MinInt16))
}

// Peak is the size of the largest of some 16-bit samples.
func Peak(samples []byte) (peak int) {
	for ; len(samples) >= 2; samples = samples[2:] {
		sample := int(int16(binary.LittleEndian.Uint16(samples)))
		peak = max(peak, sample, -sample)
	}
	return peak
}
