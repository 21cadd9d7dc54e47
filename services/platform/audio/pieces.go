package audio

import "encoding/binary"

// WhisperRate is the one sample rate that the whisper service takes.
const WhisperRate = 16000

// FirstPiece says how many bytes of some samples to take as a piece of at most so many seconds: all
// of them if they fit, and otherwise up to the quietest moment in the second half of that time.
func FirstPiece(samples []byte, rate, seconds int) int {
	limit := rate * seconds
	if len(samples)/2 <= limit {
		return len(samples)
	}
	energy := func(at int) int64 {
		sample := int64(int16(binary.LittleEndian.Uint16(samples[2*at:])))
		return sample * sample
	}
	pause := max(rate*3/10, 1)
	var recent, least int64
	cut := 0
	for at := limit / 2; at < limit; at++ {
		recent += energy(at)
		if at-pause < limit/2 {
			continue
		}
		recent -= energy(at - pause)
		if cut == 0 || recent <= least {
			cut, least = at-pause/2, recent
		}
	}
	return 2 * cut
}
