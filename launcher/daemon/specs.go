package daemon

import (
	"cmp"
	"errors"
	"os/exec"
	"strings"
	"sync"
	"time"

	"pipit/clients/cli"
	"pipit/launcher/boot"
	"pipit/launcher/cpu"
	"pipit/launcher/guard"
	"pipit/launcher/supervisor"
	"pipit/models"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/platform/homedir"
	"pipit/services/platform/installed"
)

// Under the "task" policy the agent has the model unloaded. This is for callers that do not.
const taskLinger = 2 * time.Second

// Services with stored work start this long after the launcher, so as not to slow the request that started it.
const firstWake = 300 * time.Millisecond

// specs says how each service is run, and which part of the settings it gets.
func specs(home homedir.Home, current func() *settings.File) []supervisor.Spec {
	pure := func(name string, part func(*settings.File) any) func() (supervisor.Plan, error) {
		return func() (supervisor.Plan, error) {
			file := current()
			return supervisor.Plan{Command: []string{installed.Path("pipitd"), "service", name}, Settings: part(file), Idle: file.Launcher.Idle.Duration}, nil
		}
	}
	return []supervisor.Spec{
		{Name: rpc.Agent, Plan: pure(rpc.Agent, func(file *settings.File) any { return file.ForAgent() })},
		{Name: rpc.LLM, Plan: func() (supervisor.Plan, error) { return planLLM(current()) }, HoldsModel: true, Features: sync.OnceValue(llmFeatures)},
		{Name: rpc.Embed, Plan: func() (supervisor.Plan, error) { return planEmbed(current()) }},
		{Name: rpc.STT, Plan: func() (supervisor.Plan, error) { return planSTT(current().STT, current().Launcher.Idle.Duration) }},
		{Name: rpc.Whisper, Plan: func() (supervisor.Plan, error) { return planWhisper(current()) }},
		{Name: rpc.TTS, Plan: pure(rpc.TTS, ttsPart)},
		{Name: rpc.Piper, Plan: func() (supervisor.Plan, error) { return planPiper(current()) }},
		{Name: rpc.Tools, Plan: pure(rpc.Tools, func(file *settings.File) any { return file.ForTools() }), Wakes: true, WorkFile: home.DeferredMarker()},
		{Name: rpc.Schedule, Plan: pure(rpc.Schedule, func(file *settings.File) any { return schedulePart(home, file) }), Wakes: true},
		{Name: rpc.Swarm, Plan: pure(rpc.Swarm, func(file *settings.File) any { return file.Swarm }), Wakes: true},
		{Name: rpc.Feeds, Plan: pure(rpc.Feeds, feedsPart), Wakes: true},
		{Name: rpc.Reader, Plan: func() (supervisor.Plan, error) { return planReader(current()) }},
		{Name: rpc.Library, Plan: pure(rpc.Library, func(*settings.File) any { return struct{}{} })},
		{Name: rpc.Voice, Resident: true, Plan: func() (supervisor.Plan, error) { return planVoice(current().Voice) }},
	}
}

// schedulePart keeps the wake lock for pipit's other uses of it.
func schedulePart(home homedir.Home, file *settings.File) any {
	schedule := file.Schedule
	if file.Voice.Listen || boot.TermuxStarts(home) {
		schedule.WakeLock = settings.WakeLockKeep
	}
	return schedule
}

func feedsPart(file *settings.File) any {
	feeds := file.Feeds
	feeds.Offline = file.Offline
	return feeds
}

func planVoice(voice settings.Voice) (supervisor.Plan, error) {
	if !voice.Listen {
		return supervisor.Plan{}, supervisor.ErrNotWanted
	}
	return supervisor.Plan{Command: []string{installed.Path("pipitd"), cli.HeavyArgument, "listen"}, Settings: voice}, nil
}

func planLLM(file *settings.File) (supervisor.Plan, error) {
	model, err := models.DefaultStore().Active(models.Chat, file.LLM.Model)
	if err != nil {
		return supervisor.Plan{}, err
	}
	return planModel(file, model), nil
}

func planModel(file *settings.File, model models.Model) supervisor.Plan {
	llm := file.LLM
	if file.Offline {
		llm.Endpoint = ""
	}
	llm.Active = settings.Model{Name: model.Name, Path: model.Path}
	llm.MemoryMB = cmp.Or(llm.MemoryMB, chatLimitMB(models.Size(model.Path)))
	idle := map[string]time.Duration{settings.UnloadAfterTask: taskLinger, settings.UnloadWhenIdle: llm.Idle.Duration, settings.UnloadNever: -1}
	return supervisor.Plan{
		Command: []string{installed.Path("pipit-llm")}, Settings: llm, Idle: idle[llm.Unload], CPUs: cpu.ForModel(llm.CPUs), Model: model.Name,
		LimitBytes: int64(llm.MemoryMB) * guard.MB,
	}
}

func planEmbed(file *settings.File) (supervisor.Plan, error) {
	embed := file.Embed
	model, err := models.DefaultStore().Active(models.Encoder, embed.Model)
	if err != nil {
		return supervisor.Plan{}, err
	}
	embed.Active = settings.Model{Name: model.Name, Path: model.Path}
	return supervisor.Plan{Command: []string{installed.Path("pipit-llm"), "embed"}, Settings: embed, Idle: file.Launcher.Idle.Duration, Model: model.Name}, nil
}

// The reader holds about 170 MB, and llama.cpp takes up to 110 MB more for a moment at each new longest passage.
const readerLimit = 400 * guard.MB

func planReader(file *settings.File) (supervisor.Plan, error) {
	reader := file.Reader
	model, err := models.DefaultStore().Active(models.Reader, reader.Model)
	if err != nil {
		return supervisor.Plan{}, err
	}
	reranker, err := models.DefaultStore().Active(models.Reranker, reader.Reranker)
	if err != nil {
		return supervisor.Plan{}, err
	}
	reader.Active, reader.ActiveReranker = settings.Model{Name: model.Name, Path: model.Path}, settings.Model{Name: reranker.Name, Path: reranker.Path}
	return supervisor.Plan{
		Command: []string{installed.Path("pipit-llm"), "reader"}, Settings: reader, Idle: file.Launcher.Idle.Duration, Model: model.Name,
		CPUs: cpu.ForModel(file.LLM.CPUs), LimitBytes: readerLimit,
	}, nil
}

func planSTT(stt settings.STT, idle time.Duration) (supervisor.Plan, error) {
	model, err := models.DefaultStore().Active(models.Speech, stt.Model)
	if err != nil {
		return supervisor.Plan{}, err
	}
	stt.Active = settings.Model{Name: model.Name, Path: model.Path}
	return supervisor.Plan{
		Command: []string{installed.Path("pipit-stt")}, Settings: stt, Idle: idle, Model: model.Name,
		LimitBytes: defaultLimit + speechNeed(models.Size(model.Path)),
	}, nil
}

func planWhisper(file *settings.File) (supervisor.Plan, error) {
	whisper := file.Whisper
	if whisper.Model == settings.NoModel {
		return supervisor.Plan{}, errors.New("dictation is switched off: model under [whisper] is \"none\"")
	}
	model, err := models.DefaultStore().Active(models.Dictation, whisper.Model)
	if err != nil {
		return supervisor.Plan{}, err
	}
	whisper.Active = settings.Model{Name: model.Name, Path: model.Path}
	return supervisor.Plan{
		Command: []string{installed.Path("pipit-whisper")}, Settings: whisper, Idle: file.Launcher.Idle.Duration, Model: model.Name,
		CPUs: cpu.ForModel(file.LLM.CPUs), LimitBytes: defaultLimit + dictationNeed(models.Size(model.Path)),
	}, nil
}

func ttsPart(file *settings.File) any {
	tts := file.TTS
	if plan, err := planPiper(file); err == nil {
		tts.Natural = plan.Settings.(settings.Piper).Active
	}
	return tts
}

func planPiper(file *settings.File) (supervisor.Plan, error) {
	if !file.TTS.WantsPiper(boot.OnPhone()) {
		return supervisor.Plan{}, errors.New("the natural voice is not chosen: run `pipit config set tts.engine piper`")
	}
	piper := file.Piper
	model, err := models.DefaultStore().Active(models.Voice, piper.Model)
	if err != nil {
		return supervisor.Plan{}, err
	}
	piper.Active = settings.Model{Name: model.Name, Path: model.Path}
	return supervisor.Plan{
		Command: []string{installed.Path("pipit-piper")}, Settings: piper, Idle: file.Launcher.Idle.Duration, Model: model.Name,
		LimitBytes: defaultLimit + voiceNeed(models.Size(model.Path)),
	}, nil
}

// llmFeatures asks the library itself, without starting the service or loading a model.
func llmFeatures() []string {
	cmd := exec.Command(installed.Path("pipit-llm"), "features")
	cmd.Env = append(cmd.Environ(), installed.LibraryEnv())
	output, _ := cmd.Output()
	return strings.Fields(string(output))
}
