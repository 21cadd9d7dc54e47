package daemon

import (
	"pipit/launcher/supervisor"
	"pipit/models"
	"pipit/proto/rpc"
	"pipit/proto/settings"
)

func init() {
	moreSpecs = append(moreSpecs, func(current func() *settings.File) supervisor.Spec {
		return supervisor.Spec{Name: rpc.Embed, Plan: func() (supervisor.Plan, error) { return planEmbed(current()) }}
	})
}

func planEmbed(file *settings.File) (supervisor.Plan, error) {
	embed := file.Embed
	model, err := models.DefaultStore().Active(models.Encoder, embed.Model)
	if err != nil {
		return supervisor.Plan{}, err
	}
	embed.Active = settings.Model{Name: model.Name, Path: model.Path}
	return supervisor.Plan{Command: []string{rpc.Sibling("pipit-llm"), "embed"}, Settings: embed, Idle: file.Launcher.Idle.Duration, Model: model.Name}, nil
}
