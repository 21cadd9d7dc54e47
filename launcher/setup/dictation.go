package setup

import (
	"context"

	"pipit/clients/cli"
	"pipit/launcher/doctor"
	"pipit/models"
	"pipit/proto/settings"
)

// dictationToPull gives the Whisper model that config.toml names or that suits this device, unless one is installed.
func dictationToPull(ctx context.Context, file settings.File) ([][]models.Entry, error) {
	name := file.Whisper.Model
	if name == settings.NoModel {
		return nil, nil
	}
	active, missing := models.DefaultStore().Active(models.Dictation, name)
	if missing == nil {
		cli.Note("%s is installed already", active.Name)
		return nil, nil
	}
	if name == "" {
		suits, reason, err := doctor.Machine{Settings: file}.DictationModel(ctx)
		if err != nil {
			cli.Note("no dictation model is chosen (%v): see `pipit doctor`", err)
			return nil, nil
		}
		if suits == "" {
			cli.Note("no dictation model suits this device, so Vosk will hear free text too: %s", reason)
			return nil, nil
		}
		cli.Note("%s", reason)
		name = suits
	}
	entry, known := models.Find(name)
	if !known {
		return nil, missing
	}
	return [][]models.Entry{{entry}}, nil
}
