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
	// smallService is what a service with no model holds beside the executable that it shares.
	smallService = 10 * guard.MB
	// optionalHeadroom must be left beside an optional service, which would otherwise be shed as soon as anything grew.
	optionalHeadroom = 40 * guard.MB
	// workingGrowth is what the running services take on top while they are busy.
	workingGrowth = 30 * guard.MB
	// A model that outgrew what it was given is taken to need that much for this long.
	overgrowthMemory = 10 * time.Minute
)

// keptWarm are the services that do not idle out while the voice loop listens.
var keptWarm = []string{rpc.STT, rpc.Agent, rpc.Embed, rpc.Tools, rpc.TTS, rpc.Piper}

// listensWith are the services that the voice loop has streams open to. Without tts's, it would take its own voice for the user's.
var listensWith = []string{rpc.STT, rpc.TTS}

// usualSize is what a service holds, where that is more than smallService.
var usualSize = map[string]int64{rpc.STT: 170 * guard.MB, rpc.Embed: 50 * guard.MB, rpc.Reader: 170 * guard.MB}

// chatLimitMB is 800 up to the default model's 533 MB, and follows a larger file.
func chatLimitMB(fileBytes int64) int { return int(max(800, fileBytes*3/2/guard.MB)) }

// speechNeed is from Vosk's small model, which holds two and a half times its folder.
func speechNeed(folderBytes int64) int64 { return folderBytes * 5 / 2 }

// dictationNeed is a Whisper model's weights, and its working memory for a request of ordinary length.
func dictationNeed(fileBytes int64) int64 { return fileBytes*5/4 + 60*guard.MB }

// voiceNeed is the peak while a Piper voice loads. It then gives some back.
func voiceNeed(fileBytes int64) int64 { return fileBytes*3 + 60*guard.MB }

func rankOf(spec supervisor.Spec) guard.Rank {
	switch {
	case spec.HoldsModel:
		return guard.Model
	case spec.Name == rpc.Swarm || spec.Name == rpc.Feeds || spec.Name == rpc.Library:
		return guard.Batch
	case spec.Name == rpc.Piper:
		return guard.Voice
	case spec.Name == rpc.Whisper:
		return guard.Dictation
	case spec.Name == rpc.STT || spec.Resident:
		return guard.Listener
	}
	return guard.Ordinary
}

// guarded gives a spec its limits, and the check that it fits before each start.
func (s *server) guarded(spec supervisor.Spec) supervisor.Spec {
	rank, bare := rankOf(spec), spec.Plan
	// These load their model on the first call. Started sooner, they would be admitted to room that is gone by then.
	spec.OnDemand = rank.Optional() || rank == guard.Batch || rank == guard.Model
	complete := func(plan supervisor.Plan) supervisor.Plan {
		file := s.settings.Load()
		fallback := map[guard.Rank]int64{guard.Batch: batchLimit}[rank]
		plan.LimitBytes = cmp.Or(int64(file.Launcher.LimitsMB.Of(spec.Name))*guard.MB, plan.LimitBytes, fallback, defaultLimit)
		plan.OOMScore = map[guard.Rank]int{guard.Model: 900, guard.Voice: 800, guard.Dictation: 750, guard.Batch: 700}[rank]
		plan.HangAfter = file.Launcher.HangAfter.Duration
		if file.Voice.Listen && slices.Contains(keptWarm, spec.Name) {
			plan.Idle, plan.Stays = -1, slices.Contains(listensWith, spec.Name)
		}
		return plan
	}
	spec.Plan = func() (supervisor.Plan, error) {
		plan, err := bare()
		return complete(plan), err
	}
	if rank == guard.Ordinary && usualSize[spec.Name] == 0 {
		return spec
	}
	spec.Admit = func(plan supervisor.Plan) (supervisor.Plan, error) {
		if llm, ok := plan.Settings.(settings.LLM); ok {
			plan, err := s.admitModel(llm.Active)
			return complete(plan), err
		}
		return plan, s.admit(spec.Name, rank, plan)
	}
	return spec
}

// admit makes room for any service but the chat model, or says why there is none.
func (s *server) admit(service string, rank guard.Rank, plan supervisor.Plan) error {
	request := guard.Request{Service: service, Rank: rank, Need: cmp.Or(usualSize[service], smallService)}
	switch given := plan.Settings.(type) {
	case settings.STT:
		request.Need = speechNeed(models.Size(given.Active.Path))
	case settings.Whisper:
		request.Need, request.Headroom = dictationNeed(models.Size(given.Active.Path)), optionalHeadroom
	case settings.Piper:
		request.Need, request.Headroom = voiceNeed(models.Size(given.Active.Path)), optionalHeadroom
		request.Shrinks = true
	}
	reading, fits := s.guard.Admit(request)
	// A small service starts unless the shortage is a serious one: refusing it would fail a request and save next to nothing.
	tooSmallToRefuse := request.Need == smallService && !reading.SeriouslyShort()
	if fits || tooSmallToRefuse || rank == guard.Ordinary {
		return nil
	}
	return fmt.Errorf("there is no room for the %s service: it needs %d MB, but %s", service, (request.Need+request.Headroom)/guard.MB, reading.Account)
}

// admitModel takes the wanted model if it fits, or else the best smaller one that does. One that
// leaves the other services room to work comes first, since any other may be shed in the middle of an answer.
func (s *server) admitModel(wanted settings.Model) (supervisor.Plan, error) {
	candidates := []models.Model{{Name: wanted.Name, Path: wanted.Path}}
	for _, model := range models.DefaultStore().Installed() {
		if size := models.Size(model.Path); model.Kind == models.Chat && size > 0 && size < models.Size(wanted.Path) {
			candidates = append(candidates, model)
		}
	}
	headrooms := []int64{s.stillToStart() + workingGrowth, 0}
	if len(candidates) == 1 {
		headrooms = headrooms[1:]
	}
	var misfit error // of the wanted one
	for _, headroom := range headrooms {
		for i, model := range candidates {
			plan, err := s.fit(model, headroom)
			if i == 0 {
				misfit = err
			}
			if err != nil {
				continue
			}
			if misfit != nil {
				plan.Note = fmt.Sprintf("using %s, because %v", model.Name, misfit)
				s.publish(rpc.NewEvent(rpc.LLM, "MODEL FALLBACK", plan.Note, 0))
			}
			return plan, nil
		}
	}
	s.publish(rpc.NewEvent(rpc.LLM, "MODEL REFUSED", misfit.Error(), 0))
	return supervisor.Plan{}, errors.New(misfit.Error() + "; free some memory, or get a smaller model with `pipit models pull`")
}

// stillToStart is what the stopped services that everyday requests use would take.
func (s *server) stillToStart() (bytes int64) {
	for _, name := range []string{rpc.Agent, rpc.Embed, rpc.Tools, rpc.Schedule, rpc.TTS, rpc.Swarm, rpc.Feeds} {
		if !s.isRunning(name) {
			bytes += cmp.Or(usualSize[name], smallService)
		}
	}
	return bytes
}

func (s *server) isRunning(name string) bool {
	service, err := s.service(name)
	if err != nil {
		return false
	}
	_, running := service.Running()
	return running
}

// fit plans a model's start, and tells the service how much it may take.
func (s *server) fit(model models.Model, headroom int64) (supervisor.Plan, error) {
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
	reading, fits := s.guard.Admit(guard.Request{Service: rpc.LLM, Rank: guard.Model, Need: need, Headroom: headroom})
	if !fits && headroom > 0 {
		return plan, fmt.Errorf("the model %s %s %d MB and the other services %d MB more, but %s", model.Name, verb, needMB, headroom/guard.MB, reading.Account)
	}
	if !fits {
		return plan, fmt.Errorf("the model %s %s %d MB, but %s", model.Name, verb, needMB, reading.Account)
	}
	// The model is kept from what the others will want, where it can do with less, so that their start does not shed it.
	spare := reading.Free() - s.stillToStart() - workingGrowth
	if !s.isRunning(rpc.STT) {
		spare -= usualSize[rpc.STT]
	}
	llm := plan.Settings.(settings.LLM)
	llm.MemoryMB = int(max(needMB, min(plan.LimitBytes, spare)/guard.MB))
	plan.Settings = llm
	return plan, nil
}
