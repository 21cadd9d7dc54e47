package doctor

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"pipit/launcher/boot"
	"pipit/models"
	"pipit/services/platform/installed"
)

// VoiceRuntime checks that ONNX Runtime loads.
func (m Machine) VoiceRuntime(ctx context.Context) []Finding {
	const name = "ONNX Runtime"
	_, err := output(ctx, time.Minute, []string{installed.LibraryEnv()}, installed.Path("pipit-piper"), "runtime")
	switch {
	case err == nil:
		return []Finding{{name, OK, "it loads", ""}}
	case boot.OnPhone():
		return []Finding{{name, Failed, err.Error(), installing("", "onnxruntime")}}
	}
	return []Finding{{name, Failed, err.Error(), reinstall}}
}

// Voice checks the natural voice, if it is wanted. espeak-ng speaks without it.
func (m Machine) Voice(ctx context.Context) []Finding {
	const name = "natural voice"
	if !m.Settings.TTS.WantsPiper(boot.OnPhone()) {
		return []Finding{{name, OK, "not chosen; `pipit config set tts.engine piper` chooses it", ""}}
	}
	if runtime := m.VoiceRuntime(ctx); AnyFailed(runtime) {
		return runtime
	}
	model, err := m.active(models.Voice)
	switch {
	case err != nil && m.Settings.Piper.Model != "":
		return []Finding{{name, Failed, err.Error(), "run `pipit models pull`, or `pipit config unset piper.model`"}}
	case err != nil:
		return []Finding{{name, Warning, "none is installed, so espeak-ng speaks", "run `pipit models pull`"}}
	}
	report, err := model.Verify(ctx)
	if err != nil && filepath.IsAbs(m.Settings.Piper.Model) {
		return []Finding{{name, Failed, err.Error(), "replace that file, or run `pipit config unset piper.model`"}}
	}
	if err != nil {
		return []Finding{{name, Failed, err.Error(), fmt.Sprintf("run `pipit models rm %s`, then `pipit models pull`", model.Name)}}
	}
	return []Finding{{name, OK, model.Name + ": " + report, ""}}
}
