package setup

import (
	"context"
	"slices"

	"pipit/clients/cli"
	"pipit/launcher/boot"
	"pipit/launcher/config"
	"pipit/launcher/doctor"
	"pipit/models"
	"pipit/proto/settings"
	"pipit/services/platform/homedir"
)

// naturalVoice offers Piper on a phone, where it is not the default. The step for models then downloads it.
func (w *wizard) naturalVoice(ctx context.Context) error {
	if !boot.OnPhone() {
		return nil
	}
	if w.Settings.TTS.Engine == settings.EngineAuto {
		if !w.confirm("Speak in a natural voice? It takes about 150 MB of memory, and is slower to start speaking.", false) {
			return w.declined()
		}
		if err := setSetting(w.command, "tts.engine", settings.EnginePiper); err != nil {
			return err
		}
		w.Settings.TTS.Engine = settings.EnginePiper
	}
	if w.Settings.TTS.Engine != settings.EnginePiper {
		return nil
	}
	return w.until(doctor.Machine.VoiceRuntime)(ctx)
}

// noteMissingVoice tells someone who has just chosen the natural voice why espeak-ng will go on speaking.
func noteMissingVoice(changed config.Key) {
	file, err := config.Load(homedir.Find().ConfigFile)
	if err != nil || !slices.Equal(changed, config.Key{"tts", "engine"}) || file.TTS.Engine != settings.EnginePiper {
		return
	}
	if _, err := models.DefaultStore().Active(models.Voice, file.Piper.Model); err != nil {
		cli.Note("it is saved, but %v", err)
	}
}
