package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"pipit/launcher/guard"
	"pipit/launcher/supervisor"
	"pipit/models"
	"pipit/proto/rpc"
	"pipit/proto/settings"
)

const (
	defaultLimit = 300 * guard.MB
	batchLimit   = 500 * guard.MB
	// batchNeed is the room that batch work must find, so that it is not shed as it starts.
	batchNeed = 20 * guard.MB
	// A model that outgrew what it was given is taken to need that much for this long.
	overgrowthMemory = 10 * time.Minute
)

// keptWarm are the services that do not idle out while the voice loop listens.
var keptWarm = []string{rpc.STT, rpc.Agent, rpc.Embed, rpc.Tools, rpc.TTS, rpc.Piper}

// chatLimitMB is 800 up to the default model's 533 MB, and follows a larger file.
func chatLimitMB(fileBytes int64) int { return int(max(800, fileBytes*3/2/guard.MB)) }

// speechNeed is from Vosk's small model, which holds two and a half times its folder.
func speechNeed(folderBytes int64) int64 { return folderBytes * 5 / 2 }

// dictationNeed is a Whisper model's weights, and its working memory for a request of ordinary length.
func dictationNeed(fileBytes int64) int64 { return fileBytes*5/4 + 60*guard.MB }

// voiceNeed is the peak while a Piper voice loads. It then gives some back, which leaves room for small services to start.
func voiceNeed(fileBytes int64) int64 { return fileBytes*3 + 60*guard.MB }

func rankOf(spec supervisor.Spec) guard.Rank {
	switch {
	case spec.HoldsModel:
		return guard.Model
	case spec.Name == rpc.Swarm || spec.Name == rpc.Feeds || spec.Name == rpc.Whisper || spec.Name == rpc.Library:
		return guard.Batch
	case spec.Name == rpc.Piper:
		return guard.Optional
	case spec.Name == rpc.STT || spec.Resident:
		return guard.Listener
	}
	return guard.Ordinary
}

// guarded gives a spec its limits, and the check that it fits before each start.
func (s *server) guarded(spec supervisor.Spec) supervisor.Spec {
	rank, bare := rankOf(spec), spec.Plan
	// These load their model on the first call. Started sooner, they would be admitted to room that is gone by then.
	spec.OnDemand = rank == guard.Optional || rank == guard.Batch || rank == guard.Model
	complete := func(plan supervisor.Plan) supervisor.Plan {
		file := s.settings.Load()
		fallback := map[guard.Rank]int64{guard.Batch: batchLimit}[rank]
		plan.LimitBytes = cmp.Or(int64(file.Launcher.LimitsMB.Of(spec.Name))*guard.MB, plan.LimitBytes, fallback, defaultLimit)
		plan.OOMScore = map[guard.Rank]int{guard.Model: 900, guard.Optional: 800, guard.Batch: 700}[rank]
		plan.HangAfter = file.Launcher.HangAfter.Duration
		if file.Voice.Listen && slices.Contains(keptWarm, spec.Name) {
			plan.Idle = -1
		}
		return plan
	}
	spec.Plan = func() (supervisor.Plan, error) {
		plan, err := bare()
		return complete(plan), err
	}
	if spec.Admit != nil || rank == guard.Ordinary {
		return spec
	}
	spec.Admit = func(plan supervisor.Plan) (supervisor.Plan, error) {
		if llm, ok := plan.Settings.(settings.LLM); ok {
			plan, err := s.admitModel(llm.Active)
			return complete(plan), err
		}
		need := int64(batchNeed)
		if stt, ok := plan.Settings.(settings.STT); ok {
			need = speechNeed(models.Size(stt.Active.Path))
		}
		if whisper, ok := plan.Settings.(settings.Whisper); ok {
			need = dictationNeed(models.Size(whisper.Active.Path))
		}
		if piper, ok := plan.Settings.(settings.Piper); ok {
			need = voiceNeed(models.Size(piper.Active.Path))
		}
		if reading := s.guard.MakeRoom(need, rank); reading.Room < need {
			return plan, fmt.Errorf("there is no room for the %s service: it needs %d MB, but %s", spec.Name, need/guard.MB, reading.Account)
		}
		return plan, nil
	}
	return spec
}

// admitModel takes the wanted model if it fits, or else the best smaller one that does.
func (s *server) admitModel(wanted settings.Model) (supervisor.Plan, error) {
	plan, misfit := s.fit(models.Model{Name: wanted.Name, Path: wanted.Path})
	if misfit == nil {
		return plan, nil
	}
	for _, model := range models.DefaultStore().Installed() {
		if size := models.Size(model.Path); model.Kind != models.Chat || size == 0 || size >= models.Size(wanted.Path) {
			continue
		}
		if plan, err := s.fit(model); err == nil {
			plan.Note = fmt.Sprintf("using %s, because %v", model.Name, misfit)
			s.publish(rpc.NewEvent(rpc.LLM, "MODEL FALLBACK", plan.Note, 0))
			return plan, nil
		}
	}
	s.publish(rpc.NewEvent(rpc.LLM, "MODEL REFUSED", misfit.Error(), 0))
	return plan, errors.New(misfit.Error() + "; free some memory, or get a smaller model with `pipit models pull`")
}

// stillToStart is what the stopped services would take. The model is kept from
// that where it can do with less, so that their start does not shed it.
func (s *server) stillToStart() (bytes int64) {
	usual := map[string]int64{rpc.STT: 170 * guard.MB, rpc.Embed: 50 * guard.MB}
	for _, service := range s.services {
		if _, running := service.Running(); !running {
			bytes += cmp.Or(usual[service.Name], 15*guard.MB)
		}
	}
	return bytes
}

// fit plans a model's start, and tells the service how much it may take.
func (s *server) fit(model models.Model) (supervisor.Plan, error) {
	plan := planModel(s.settings.Load(), model)
	need, verb := guard.ChatNeed(models.Size(model.Path)), "needs about"
	last := s.guard.LastKill(rpc.LLM)
	if given, ok := last.Settings.(settings.LLM); ok && given.Active.Path == model.Path &&
		last.Resident > int64(given.MemoryMB)*guard.MB && time.Since(last.At) < overgrowthMemory {
		need, verb = max(need, last.Resident), "grew to"
	}
	needMB := (need + guard.MB - 1) / guard.MB
	if need > plan.LimitBytes {
		return plan, fmt.Errorf("the model %s %s %d MB, and its limit (memory_mb under [llm]) is %d MB", model.Name, verb, needMB, plan.LimitBytes/guard.MB)
	}
	reading := s.guard.MakeRoom(need, guard.Model)
	if reading.Room < need {
		return plan, fmt.Errorf("the model %s %s %d MB, but %s", model.Name, verb, needMB, reading.Account)
	}
	llm := plan.Settings.(settings.LLM)
	llm.MemoryMB = int(max(needMB, min(plan.LimitBytes, reading.Room-s.stillToStart())/guard.MB))
	plan.Settings = llm
	return plan, nil
}
