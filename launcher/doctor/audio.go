package doctor

import (
	"context"
	"strings"
	"time"

	"pipit/models"
	"pipit/services/platform/installed"
	"pipit/services/platform/termux"
)

// These tests go through the command line, so that they try the very path that pipit uses.
func pipit(ctx context.Context, args ...string) (string, error) {
	return output(ctx, time.Minute, nil, installed.Path("pipit"), args...)
}

func reason(err error) string { return strings.TrimPrefix(err.Error(), "pipit: ") }

// Microphone records for two seconds.
func (Machine) Microphone(ctx context.Context) []Finding {
	report, err := pipit(ctx, "listen", "check-microphone")
	finding := Finding{"microphone", OK, report, ""}
	if err == nil {
		return []Finding{finding}
	}
	switch finding.State, finding.Detail = Failed, reason(err); {
	case !termux.Has("parec") && !termux.Has("arecord"):
		finding.Fix = installing("pulseaudio-utils", "pulseaudio")
	case onPhone():
		finding.Fix = "allow it under Settings > Apps > Termux:API > Permissions > Microphone, run `pulseaudio --kill`, and try again with Termux in front"
	default:
		finding.Fix = "connect and unmute one, find its name with `pactl list short sources` or `arecord -L`, and run `pipit config set voice.device NAME`"
	}
	return []Finding{finding}
}

// WakeWord checks that the speech model can hear the wake word. An empty one takes all speech as requests.
func (m Machine) WakeWord(ctx context.Context) []Finding {
	if _, err := m.active(models.Speech); err != nil || m.Settings.Voice.Wake == "" {
		return nil
	}
	report, err := pipit(ctx, "listen", "check-wake", "--", m.Settings.Voice.Wake)
	if err != nil {
		return []Finding{{"wake word", Failed, reason(err), "choose another with `pipit setup --wake WORD`"}}
	}
	return []Finding{{"wake word", OK, report, ""}}
}

// Speaker says a sentence. Only a listener can tell whether it was heard.
func (Machine) Speaker(ctx context.Context) []Finding {
	_, err := pipit(ctx, "say", "This is pipit.")
	sinks, _ := ask(ctx, "pactl", "list", "short", "sinks")
	fix := "connect one and start PulseAudio or PipeWire, then check with `pactl list short sinks`"
	if onPhone() {
		fix = "run `pulseaudio --start --exit-idle-time=-1`, then `pactl load-module module-aaudio-sink`"
	}
	switch {
	case err != nil && !termux.Has("pacat") && !termux.Has("aplay"):
		return []Finding{{"speaker", Failed, reason(err), installing("pulseaudio-utils", "pulseaudio")}}
	case err != nil:
		return []Finding{{"speaker", Failed, reason(err), fix}}
	case strings.Contains(sinks, "auto_null"):
		state := map[bool]State{true: Warning, false: Failed}[termux.Has("termux-tts-speak")] // which then speaks instead
		return []Finding{{"speaker", state, "PulseAudio has only its dummy output, which makes no sound", fix}}
	}
	return []Finding{{"speaker", OK, `"This is pipit" was played`, ""}}
}
