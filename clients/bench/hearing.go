package bench

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/hbollon/go-edlib"

	"pipit/clients/cli"
	"pipit/clients/session"
	"pipit/models"
	agentv1 "pipit/proto/pipit/agent/v1"
	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/proto/rpc"
	"pipit/services/language"
	"pipit/services/platform/installed"
)

const (
	voskAlone    = "plain Vosk"
	whisperAlone = "plain whisper.cpp"
)

// recogniser writes down the recording in a file.
type recogniser func(ctx context.Context, path string) (string, error)

// vosk is Vosk's best guess, with pipit's model. Without phrases it is free recognition.
func (s *sandbox) vosk(phrases []string) recogniser {
	return func(ctx context.Context, path string) (string, error) {
		samples, err := readSamples(ctx, path)
		if err != nil {
			return "", err
		}
		stream, err := sttv1.NewSttServiceClient(s.Conn(rpc.STT)).Decode(ctx)
		if err != nil {
			return "", err
		}
		_ = stream.Send(&sttv1.DecodeRequest{Phrases: phrases, Audio: samples, Finish: true}) // Recv has any reason
		_ = stream.CloseSend()
		var words []string
		for response, err := range rpc.Receive(stream, nil) {
			if err != nil {
				return "", err
			}
			for _, word := range response.Hypotheses[0].Words {
				words = append(words, word.Text)
			}
		}
		return strings.Join(words, " "), nil
	}
}

// whisperCLI is whisper.cpp's own program at its defaults, with pipit's model and the same ggml.
func whisperCLI() (recogniser, error) {
	program, err := peer("whisper-cli")
	if err != nil {
		return nil, err
	}
	model, err := models.DefaultStore().Active(models.Dictation, "")
	return func(ctx context.Context, path string) (string, error) {
		cmd := exec.CommandContext(ctx, program, "--no-prints", "--no-timestamps", "--model", model.Path, path)
		cmd.Env = append(cmd.Environ(), installed.LibraryEnv())
		text, _, err := timed(cmd)
		return strings.Join(strings.Fields(text), " "), err
	}, err
}

// routed is where the agent would send a text. So the peers have the same router as pipit.
func (s *sandbox) routed(ctx context.Context, text string) (session.Step, error) {
	if text == "" {
		return session.Step{Action: "chat"}, nil
	}
	route, err := s.Agent().Route(ctx, &agentv1.RouteRequest{Text: text, Routing: agentv1.Routing_ROUTING_NO_LLM})
	if err != nil {
		return session.Step{}, err
	}
	return session.StepOf(route.Step), nil
}

func (s *sandbox) routedBy(ctx context.Context, hear recogniser, path string) (session.Step, error) {
	text, err := hear(ctx, path)
	if err != nil {
		return session.Step{}, err
	}
	return s.routed(ctx, text)
}

// order is a row of orders.jsonl.
type order struct {
	File   string
	Params map[string]any
}

const orderAction = "order_drink"

// filledBy needs every labelled value, and no other.
func (o order) filledBy(step session.Step) bool {
	said := maps.Clone(step.Params)
	maps.DeleteFunc(said, func(_ string, value any) bool { return value == "unstated" })
	return step.Action == orderAction && maps.Equal(said, o.Params)
}

func percent(some, all int) float64 { return 100 * float64(some) / float64(max(all, 1)) }

// ordersSuite gives each order to `pipit ask --audio`, with the coffee plugin beside the built-in ones.
func ordersSuite(ctx context.Context, r *run) error {
	orders, err := dataRows[order](r, "orders.jsonl")
	if err != nil {
		return err
	}
	whisper, err := whisperCLI()
	if err != nil {
		return err
	}
	box, err := r.runningSandbox(ctx, "offline = true")
	if err != nil {
		return err
	}
	if err := box.do(ctx, "plugin", "add", "--yes", filepath.Join(r.data, "coffee.toml")); err != nil {
		return err
	}
	sentences, err := box.sentencesOf(ctx, orderAction)
	if err != nil {
		return err
	}
	ranWrong, readBack := 0, 0
	for _, set := range []struct {
		folder, where string
		least         float64
	}{{"orders", "in quiet", 97}, {"orders-kitchen", "in the kitchen", 95}} {
		right := 0
		for _, o := range orders {
			report, err := box.askAloud(ctx, filepath.Join(r.data, set.folder, o.File))
			if err != nil {
				return err
			}
			if report.Status == "needs_confirmation" {
				readBack++
			}
			if len(report.Steps) == 1 && o.filledBy(report.Steps[0]) {
				right++
				continue
			}
			if report.Status == "done" && len(report.Steps) > 0 && report.Steps[0].Action != "chat" {
				ranWrong++
			}
			cli.Note("%s/%s was heard as %q: %s", set.folder, o.File, report.Heard, report.Status)
		}
		m := measure{Name: fmt.Sprintf("orders right, %s, of %d", set.where, len(orders)), Value: percent(right, len(orders)), Unit: "%"}.atLeast(set.least)
		for _, rival := range []namedRecogniser{{voskAlone, box.vosk(nil)}, {"Vosk with a grammar of orders alone", box.vosk(sentences)}, {whisperAlone, whisper}} {
			right, err := box.ordersFilled(ctx, rival.hear, filepath.Join(r.data, set.folder), orders)
			if err != nil {
				return err
			}
			r.report(m.againstRate(rival.name, percent(right, len(orders))))
		}
	}
	r.report(measure{Name: "orders run with a wrong value", Value: percent(ranWrong, 2*len(orders)), Unit: "%"}.atMost(2))
	r.report(measure{Name: "orders read back", Value: percent(readBack, 2*len(orders)), Unit: "%"})
	return nil
}

type namedRecogniser struct {
	name string
	hear recogniser
}

func (s *sandbox) ordersFilled(ctx context.Context, hear recogniser, folder string, orders []order) (right int, err error) {
	for _, o := range orders {
		step, err := s.routedBy(ctx, hear, filepath.Join(folder, o.File))
		if err != nil {
			return 0, err
		}
		if o.filledBy(step) {
			right++
		}
	}
	return right, nil
}

// askAloud makes a recorded request in a conversation of its own. Any exit code that comes with a report is an outcome.
func (s *sandbox) askAloud(ctx context.Context, path string) (report session.Report, err error) {
	output, _, err := s.pipit(ctx, "ask", "--json", "--conversation", rand.Text(), "--audio", path)
	if json.Unmarshal([]byte(output), &report) == nil {
		return report, nil
	}
	return report, err
}

// sentencesOf picks an action's whole sentences from pipit's grammar.
func (s *sandbox) sentencesOf(ctx context.Context, action string) (sentences []string, err error) {
	vocabulary, err := s.Agent().Vocabulary(ctx, &agentv1.VocabularyRequest{})
	if err != nil {
		return nil, err
	}
	for _, phrase := range vocabulary.Phrases {
		route, _ := s.Agent().Route(ctx, &agentv1.RouteRequest{Text: phrase, Routing: agentv1.Routing_ROUTING_TEMPLATE_ONLY})
		if route.GetWhole() && route.Step.Action == action {
			sentences = append(sentences, phrase)
		}
	}
	if len(sentences) == 0 {
		return nil, errors.New("the grammar has no sentence for " + action)
	}
	return sentences, nil
}

// dictationSuite has the three write down each sentence in turn. pipit and whisper.cpp each run as a whole process.
func dictationSuite(ctx context.Context, r *run) error {
	rows, err := dataRows[struct{ File, Text string }](r, "dictation.jsonl")
	if err != nil {
		return err
	}
	whisper, err := whisperCLI()
	if err != nil {
		return err
	}
	box, err := r.runningSandbox(ctx, "offline = true")
	if err != nil {
		return err
	}
	transcribe := func(ctx context.Context, path string) (string, error) {
		text, _, err := box.pipit(ctx, "transcribe", path)
		return text, err
	}
	sides := []namedRecogniser{{"pipit", transcribe}, {voskAlone, box.vosk(nil)}, {whisperAlone, whisper}}
	words, errorsOf, millisOf := 0, map[string]int{}, map[string][]float64{}
	for _, row := range rows {
		words += len(spokenWords(row.Text))
		for _, side := range sides {
			started := time.Now()
			text, err := side.hear(ctx, filepath.Join(r.data, "dictation", row.File))
			if err != nil {
				return err
			}
			millisOf[side.name] = append(millisOf[side.name], millisSince(started))
			errorsOf[side.name] += wordErrors(text, row.Text)
		}
	}
	m := measure{Name: fmt.Sprintf("word errors in %d sentences", len(rows)), Value: percent(errorsOf["pipit"], words), Unit: "%"}.atMost(13)
	for _, side := range sides[1:] {
		r.report(m.against(side.name, percent(errorsOf[side.name], words)))
	}
	m = measure{Name: "time for a sentence, median", Value: median(millisOf["pipit"]), Unit: "ms"}
	r.report(m.against(voskAlone, median(millisOf[voskAlone])))
	r.report(m.against(whisperAlone, median(millisOf[whisperAlone])).ratioAtLeast(3))
	return nil
}

// spokenWords drops case and punctuation, and writes numbers under a hundred in figures.
func spokenWords(text string) (words []string) {
	text = strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(text))
	rest := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for len(rest) > 0 {
		word, length := rest[0], 1
		if number, used := language.English().LeadingSmall(rest); used > 0 {
			word, length = strconv.Itoa(number), used
		}
		words, rest = append(words, word), rest[length:]
	}
	return words
}

// wordErrors counts the words that were changed, added or lost.
func wordErrors(got, want string) int {
	letters := map[string]rune{}
	aLetterAWord := func(text string) (spelt string) {
		for _, word := range spokenWords(text) {
			if letters[word] == 0 {
				letters[word] = 'A' + rune(len(letters))
			}
			spelt += string(letters[word])
		}
		return spelt
	}
	return edlib.LevenshteinDistance(aLetterAWord(got), aLetterAWord(want))
}
