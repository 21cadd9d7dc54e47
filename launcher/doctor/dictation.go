package doctor

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"pipit/launcher/cpu"
	"pipit/launcher/guard"
	"pipit/models"
	"pipit/proto/settings"
	"pipit/services/platform/installed"
)

// dictationModels says, best first, what each needs for five seconds of speech, and the RAM of a device that can spare it.
var dictationModels = []struct {
	name            string
	multiplications float64
	leastRAM        int64
}{
	{"whisper-base", 14e9, 2500 * guard.MB},
	{"whisper-tiny", 6e9, 1700 * guard.MB},
}

const (
	// About half of this passes in the pause that ends a request.
	longestDictationWait = 2 * time.Second
	mostDictationCores   = 4
	// Under a smaller budget it would never find room beside Vosk.
	leastDictationBudget = 500 * guard.MB
)

// fittingDictation takes the multiplications a second of all the cores together. It gives "" if no model fits.
func fittingDictation(speed float64, ram int64) (name, reason string) {
	for _, model := range dictationModels {
		wait := time.Duration(model.multiplications / speed * float64(time.Second))
		reason = fmt.Sprintf("%s would take about %.1f s for five seconds of speech, and this device has %d MB of RAM", model.name, wait.Seconds(), ram/guard.MB)
		if wait <= longestDictationWait && ram >= model.leastRAM {
			return model.name, reason
		}
	}
	return "", reason
}

// DictationModel measures this device, and names the Whisper model that suits it, or "" for none.
func (m Machine) DictationModel(ctx context.Context) (name, reason string, err error) {
	if budget := int64(m.Settings.Launcher.BudgetMB) * guard.MB; budget > 0 && budget < leastDictationBudget {
		return "", "budget_mb under [launcher] leaves no room for one", nil
	}
	printed, err := output(ctx, time.Minute, []string{installed.LibraryEnv()}, installed.Path("pipit-whisper"), "speed")
	if err != nil {
		return "", "", err
	}
	speed, err := strconv.ParseFloat(printed, 64)
	if err != nil {
		return "", "", fmt.Errorf("pipit-whisper gave no speed: %w", err)
	}
	cores := min(max(len(cpu.ForModel(m.Settings.LLM.CPUs)), 1), mostDictationCores)
	ram, _ := m.memory()
	name, reason = fittingDictation(speed*float64(cores), ram)
	return name, reason, nil
}

// Dictation checks whisper.cpp and its model. pipit works without them, but mishears free text.
func (m Machine) Dictation(ctx context.Context) []Finding {
	const name = "dictation model"
	if m.Settings.Whisper.Model == settings.NoModel {
		return []Finding{{name, OK, "switched off, so Vosk hears free text too", ""}}
	}
	suits, reason, err := m.DictationModel(ctx)
	if err != nil {
		return []Finding{{"whisper.cpp", Failed, err.Error(), reinstall}}
	}
	model, err := m.active(models.Dictation)
	switch {
	case err != nil && m.Settings.Whisper.Model != "":
		return []Finding{{name, Failed, err.Error(), "run `pipit models pull`, or `pipit config unset whisper.model`"}}
	case err != nil && suits == "":
		return []Finding{{name, OK, "none suits this device: " + reason, ""}}
	case err != nil:
		return []Finding{{name, Warning, "none is installed, so dictated text has many wrong words", "run `pipit models pull`"}}
	}
	report, err := model.Verify(ctx)
	if err != nil {
		return []Finding{{name, Failed, err.Error(), fmt.Sprintf("run `pipit models rm %s`, then `pipit models pull`", model.Name)}}
	}
	return []Finding{{name, OK, model.Name + ": " + report, ""}}
}
