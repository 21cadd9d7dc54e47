package scheduler

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"pipit/clients/testbed"
	"pipit/services/llm/cache"
	"pipit/services/llm/llama"
	"pipit/services/llm/shape"
)

func load(t *testing.T, write func(path string) error) *llama.Model {
	path := filepath.Join(t.TempDir(), "model.gguf")
	if err := write(path); err != nil {
		t.Fatal(err)
	}
	model, err := llama.LoadModel(path, llama.ModelOptions{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(model.Close)
	return model
}

// bothKinds runs a test on a few random layers with plain attention, and on a few of the default's hybrid architecture.
func bothKinds(t *testing.T, test func(*testing.T, *llama.Model)) {
	for _, kind := range []string{"plain", "hybrid"} {
		t.Run(kind, func(t *testing.T) {
			model := load(t, shape.Bare(kind == "hybrid").WriteFile)
			if model.Rewinds() != (kind == "plain") {
				t.Fatal("the model is of the other kind")
			}
			test(t, model)
		})
	}
}

func start(t *testing.T, model *llama.Model, sequences int, disk cache.Store) *Scheduler {
	return startSized(t, model, llama.ContextOptions{Tokens: 256, Batch: 16, Sequences: sequences}, disk)
}

func startSized(t *testing.T, model *llama.Model, sizes llama.ContextOptions, disk cache.Store) *Scheduler {
	context, err := model.NewContext(sizes)
	if err != nil {
		t.Fatal(err)
	}
	s := New(context, Options{Rewinds: model.Rewinds(), LeastBatch: 4, Threads: func() int { return 1 }, Store: disk})
	t.Cleanup(func() {
		s.Close()
		context.Close()
	})
	return s
}

func tokens(seed uint64, count int) (list []llama.Token) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range count {
		list = append(list, random.Int32N(shape.BareVocabulary))
	}
	return list
}

// script feeds given tokens one by one, and keeps the last logits.
type script struct {
	feed   []llama.Token
	whole  bool // whether it asks for all logits
	single bool // whether the logits came from single rows
	each   func()
	logits []float32
}

func (s *script) Few() bool { return !s.whole }

func all(logits *llama.Logits) (values []float32) {
	for token := range llama.Token(shape.BareVocabulary) {
		values = append(values, logits.Of(token))
	}
	return values
}

func (s *script) Next(logits *llama.Logits) (next []llama.Token) {
	if s.logits, s.single = all(logits), logits.All == nil; s.each != nil {
		s.each()
	}
	next, s.feed = s.feed[:min(len(s.feed), 1)], s.feed[min(len(s.feed), 1):]
	return next
}

// plainRun is the logits after tokens that a context of their own has read in one batch.
func plainRun(t *testing.T, model *llama.Model, tokens []llama.Token) []float32 {
	context, err := model.NewContext(llama.ContextOptions{Tokens: 256, Batch: 256, Sequences: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer context.Close()
	context.SetThreads(1)
	logits, err := context.Decode([]llama.Run{{Tokens: tokens, Score: true}})
	if err != nil {
		t.Fatal(err)
	}
	return all(logits[0])
}

// rounding is what the order of sums may change a logit by. One other token in a prompt changes them by more.
const rounding = 0.005

func distance(a, b []float32) (largest float64) {
	for i := range a {
		largest = max(largest, math.Abs(float64(a[i]-b[i])))
	}
	return largest
}

// check runs a job that goes on to write some tokens, and compares its last logits with a plain run's.
func check(t *testing.T, s *Scheduler, model *llama.Model, job Job, written []llama.Token) Cost {
	reader := &script{feed: written}
	job.Reader, job.Writes = reader, len(written)
	cost, err := s.Run(t.Context(), job)
	if err != nil {
		t.Error(err)
	} else if d := distance(reader.logits, plainRun(t, model, slices.Concat(job.Prompt, written))); !(d < rounding) {
		t.Errorf("the logits differ from a plain run's by %g", d)
	}
	return cost
}

// hold keeps the scheduler still until that many jobs have arrived, so that they are seen together.
func hold(t *testing.T, s *Scheduler, jobs int) {
	holding := make(chan struct{})
	go func() {
		_, _ = s.Run(t.Context(), Job{Prompt: tokens(99, 1), Reader: &script{each: func() {
			close(holding)
			testbed.Eventually(t, "the jobs have arrived", func() bool { return len(s.arrivals) == jobs })
		}}})
	}()
	<-holding
}

func TestTheToleranceWouldShowAWrongState(t *testing.T) {
	bothKinds(t, func(t *testing.T, model *llama.Model) {
		prompt := tokens(1, 100)
		other := slices.Concat(prompt[:50], tokens(2, 1), prompt[51:])
		if d := distance(plainRun(t, model, prompt), plainRun(t, model, other)); d < 2*rounding {
			t.Errorf("one other token changes the logits by only %g", d)
		}
	})
}

func TestJobsOverOnePassageReadItOnceAndAgreeWithPlainRuns(t *testing.T) {
	bothKinds(t, func(t *testing.T, model *llama.Model) {
		for _, sequences := range []int{2, 4, 9} {
			s, passage := start(t, model, sequences, cache.Store{}), tokens(1, 150)
			hold(t, s, 8)
			var group sync.WaitGroup
			costs := make([]Cost, 8)
			for i := range costs {
				job := Job{Prompt: slices.Concat(passage, []llama.Token{llama.Token(i)}, tokens(2, i)), Marks: []int{150}}
				group.Go(func() { costs[i] = check(t, s, model, job, tokens(uint64(i), 6)) })
			}
			group.Wait()
			reused := 0
			for _, cost := range costs {
				reused += cost.Reused
			}
			if reused != 7*150 {
				t.Errorf("with %d sequences, %d tokens were reused", sequences, reused)
			}
		}
	})
}

func TestAnyMixOfJobsAgreesWithPlainRuns(t *testing.T) {
	bothKinds(t, func(t *testing.T, model *llama.Model) {
		for seed := range uint64(6) {
			random := rand.New(rand.NewPCG(seed, 1))
			s := start(t, model, 2+random.IntN(4), cache.Store{Folder: t.TempDir(), MostBytes: 1 << 30, Report: func(err error) { t.Error(err) }})
			var group sync.WaitGroup
			for range 6 {
				var jobs []Job
				for range 4 {
					family, length := random.Uint64N(3), 40+80*random.IntN(2)
					prompt := slices.Concat(tokens(family, length), tokens(random.Uint64(), random.IntN(90)))
					jobs = append(jobs, Job{Prompt: prompt, Saved: 40 * int(family%2), Marks: []int{length}, Batch: random.IntN(2) == 0, Writes: random.IntN(30)})
				}
				group.Go(func() {
					for _, job := range jobs {
						check(t, s, model, job, tokens(7, job.Writes))
					}
				})
			}
			group.Wait()
		}
	})
}

func TestLogitsFromSingleRowsAreThoseOfTheWholeLayer(t *testing.T) {
	for _, hybrid := range []bool{false, true} {
		model := load(t, func(path string) error { return shape.Bare(hybrid).WriteQuantized(path, "F16") })
		s := start(t, model, 3, cache.Store{})
		for _, whole := range []bool{false, true, false} {
			hold(t, s, 2)
			var group sync.WaitGroup
			for seed := range uint64(2) {
				prompt, reader := tokens(seed, 5+int(seed)), &script{feed: tokens(3, 2), whole: whole}
				want := plainRun(t, model, slices.Concat(prompt, reader.feed))
				group.Go(func() {
					_, err := s.Run(t.Context(), Job{Prompt: prompt, Writes: 2, Reader: reader})
					if d := distance(reader.logits, want); err != nil || reader.single == whole || !(d < 4*rounding) {
						t.Errorf("the logits are off by %g (read singly: %v, error: %v)", d, reader.single, err)
					}
				})
			}
			group.Wait()
		}
	}
}

// interrupter is a script that calls a function just before its prompt's last batch is evaluated.
type interrupter struct {
	script
	interrupt func()
}

func (i *interrupter) Few() bool {
	i.interrupt()
	return true
}

func TestALargeBatchThatIsCutShortSpoilsNothing(t *testing.T) {
	bothKinds(t, func(t *testing.T, model *llama.Model) {
		s := startSized(t, model, llama.ContextOptions{Tokens: 1024, Batch: 512, Sequences: 4}, cache.Store{})
		chat := Job{Prompt: tokens(1, 31), Marks: []int{30}, Chat: true}
		check(t, s, model, chat, nil)
		// A cut takes a moment to arrive, and a model this small may finish first.
		cuts := 0
		for seed := uint64(2); cuts < 3; seed++ {
			if seed > 200 {
				t.Fatal("no batch was cut short")
			}
			var group sync.WaitGroup
			prompt, steps := slices.Concat(chat.Prompt[:30*(seed%2)], tokens(seed, 220)), 0
			reader := &interrupter{interrupt: sync.OnceFunc(func() {
				previous := s.cutBatchWork.Load()
				group.Go(func() {
					for s.cutBatchWork.Load() == previous {
						runtime.Gosched()
					}
					if _, err := s.Run(t.Context(), Job{Prompt: tokens(seed, 1), Reader: &script{}}); err != nil {
						t.Error(err)
					}
				})
			})}
			reader.each = func() {
				if steps++; s.tasks[len(s.tasks)-1].wasCut {
					cuts++
				}
			}
			_, err := s.Run(t.Context(), Job{Prompt: prompt, Batch: true, Reader: reader})
			if group.Wait(); err != nil || steps != 1 || !(distance(reader.logits, plainRun(t, model, prompt)) < rounding) {
				t.Fatalf("after %d cuts a job went wrong (%v)", cuts, err)
			}
			check(t, s, model, chat, nil)
		}
	})
}

func TestASavedPrefixIsRestoredUnlessStaleOrDamaged(t *testing.T) {
	bothKinds(t, func(t *testing.T, model *llama.Model) {
		var reports int
		disk := cache.Store{Folder: t.TempDir(), Identity: "one", MostBytes: 1 << 30, Report: func(error) { reports++ }}
		job := Job{Prompt: tokens(1, 110), Saved: 100}
		key := start(t, model, 2, disk).key
		path := disk.Path(key(job.Prompt[:100]))
		expect := func(when string, disk cache.Store, reused int) {
			t.Helper()
			if cost := check(t, start(t, model, 2, disk), model, job, tokens(2, 3)); cost.Reused != reused {
				t.Errorf("%s, %d tokens were reused", when, cost.Reused)
			}
		}
		expect("at first", disk, 0)
		expect("after a restart", disk, 100)
		other := disk
		other.Identity = "two"
		expect("with another model", other, 0)
		good, _ := os.ReadFile(path)
		flipped := slices.Clone(good)
		flipped[len(good)/2] ^= 1
		foreign, _ := os.ReadFile(other.Path(key(job.Prompt[:100])))
		for damage, content := range map[string][]byte{"a flipped bit": flipped, "half a file": good[:len(good)/2], "an empty file": nil, "another's file": foreign} {
			if err := os.WriteFile(path, content, 0o600); err != nil {
				t.Fatal(err)
			}
			expect("with "+damage, disk, 0)
			expect("after the rebuild of "+damage, disk, 100)
		}
		if reports != 4 {
			t.Errorf("%d troubles were reported", reports)
		}

		disk.MostBytes, job.Prompt = int64(len(good))*3/2, tokens(5, 110)
		expect("with another prefix", disk, 0)
		if files, _ := filepath.Glob(filepath.Join(disk.Folder, "*")); !slices.Equal(files, []string{disk.Path(key(job.Prompt[:100]))}) {
			t.Errorf("with room for one file, there are %v", files)
		}
	})
}

func TestASpokenJobOvertakesBatchWorkThatFillsTheContext(t *testing.T) {
	bothKinds(t, func(t *testing.T, model *llama.Model) {
		s := start(t, model, 2, cache.Store{})
		steps, stepsThen := 0, 0 // both belong to the scheduler's goroutine
		var group sync.WaitGroup
		each := func() {
			if steps++; steps == 10 {
				group.Go(func() {
					_, _ = s.Run(t.Context(), Job{Prompt: tokens(9, 200), Writes: 5, Reader: &script{feed: tokens(3, 5), each: func() { stepsThen = steps }}})
				})
				testbed.Eventually(t, "the spoken job has arrived", func() bool { return len(s.arrivals) == 1 })
			}
		}
		hold(t, s, 2)
		for seed := range uint64(2) {
			prompt, reader := tokens(seed, 60), &script{feed: tokens(4, 60), each: each}
			want := plainRun(t, model, slices.Concat(prompt, reader.feed))
			group.Go(func() {
				if _, err := s.Run(t.Context(), Job{Prompt: prompt, Writes: 60, Batch: true, Reader: reader}); err != nil || !(distance(reader.logits, want) < rounding) {
					t.Errorf("a job that was overtaken went wrong (%v)", err)
				}
			})
		}
		if group.Wait(); stepsThen < 10 || stepsThen > 11 {
			t.Errorf("the spoken job arrived at step 10 of the batch work, and ended at step %d", stepsThen)
		}
	})
}

func TestACancelledJobFreesItsSequence(t *testing.T) {
	bothKinds(t, func(t *testing.T, model *llama.Model) {
		s := start(t, model, 2, cache.Store{})
		for seed := range uint64(5) {
			ctx, cancel := context.WithCancel(t.Context())
			reader := &script{feed: tokens(3, 50), each: cancel}
			if _, err := s.Run(ctx, Job{Prompt: tokens(seed, 200), Writes: 50, Reader: reader}); !errors.Is(err, context.Canceled) || len(reader.feed) != 49 {
				t.Fatalf("it gave %v, with %d tokens left to write", err, len(reader.feed))
			}
		}
		check(t, s, model, Job{Prompt: tokens(8, 250)}, tokens(3, 6))
	})
}

func TestALongJobClearsAwayASavedPrefixButNotAChat(t *testing.T) {
	bothKinds(t, func(t *testing.T, model *llama.Model) {
		s := start(t, model, 5, cache.Store{Folder: t.TempDir(), MostBytes: 1 << 30})
		saved, chat := Job{Prompt: tokens(1, 21), Saved: 20}, Job{Prompt: tokens(2, 21), Marks: []int{20}, Chat: true}
		for _, job := range []Job{saved, chat, {Prompt: tokens(3, longTask)}} {
			check(t, s, model, job, nil)
		}
		if slices.ContainsFunc(s.slots, func(slot *slot) bool { return Common(slot.tokens, saved.Prompt) >= 20 }) {
			t.Error("the saved prefix is still in the context")
		}
		for _, job := range []Job{chat, saved} {
			if cost := check(t, s, model, job, nil); cost.Reused != 20 {
				t.Errorf("%d tokens were reused", cost.Reused)
			}
		}
	})
}

func TestALongJobKeepsOnlyWhatItSharesWithFinishedOnes(t *testing.T) {
	bothKinds(t, func(t *testing.T, model *llama.Model) {
		s := startSized(t, model, llama.ContextOptions{Tokens: 1024, Batch: 128, Sequences: 5}, cache.Store{})
		check(t, s, model, Job{Prompt: tokens(1, 100)}, nil)
		for seed := range uint64(3) {
			job := Job{Prompt: slices.Concat(tokens(2, 20), tokens(10+seed, longTask+10)), Marks: []int{20}}
			if cost := check(t, s, model, job, tokens(3, 2)); cost.Reused != 20*min(int(seed), 1) {
				t.Errorf("job %d reused %d tokens", seed, cost.Reused)
			}
			var lists [][]int
			for _, slot := range s.slots {
				lists = append(lists, slot.cells)
			}
			if held := distinct(lists); held > len(job.Prompt)+2 {
				t.Errorf("after job %d the context holds %d tokens", seed, held)
			}
		}
	})
}
