package doctor

import "testing"

func TestTheDictationModelIsSizedToSpeedAndMemory(t *testing.T) {
	for _, device := range []struct {
		speed float64
		ram   int64
		want  string
	}{
		{100e9, 8000e6, "whisper-base"},
		{10e9, 2800e6, "whisper-base"},
		{5e9, 2800e6, "whisper-tiny"},
		{100e9, 1850e6, "whisper-tiny"},
		{2e9, 8000e6, ""},
		{100e9, 900e6, ""},
	} {
		if got, reason := fittingDictation(device.speed, device.ram); got != device.want {
			t.Errorf("%+v gets %q: %s", device, got, reason)
		}
	}
}
