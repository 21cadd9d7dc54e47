package bench

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pipit/clients/cli"
	"pipit/services/platform/explain"
)

// suite is one group of measures.
type suite struct {
	about string
	run   func(context.Context, *run) error
}

var suites = map[string]suite{
	"answers-reader":    {"the reader on questions.jsonl", readerSuite},
	"answers-library":   {"the questions of library.jsonl, through pipit ask", librarySuite},
	"answers-speed":     {"the time to a cited answer, beside llama-server on the same paragraphs", answerSpeedSuite},
	"answers-scale":     {"a library of 10,000 notes, and of ten times that", scaleSuite},
	"ask":               {"a templated request as a whole process, warm and cold", askSuite},
	"features":          {"each tool through the CLI, the page and grpcurl, cold and warm, small and ten times larger", typedSuite(toolFeatures, 4)},
	"connected":         {"Home Assistant and MCP through the same, with 50 and 500 lights and 5 and 50 tools", connectedSuite},
	"features-model":    {"the same for what needs the chat model", typedSuite(modelFeatures, 2)},
	"connected-voice":   {"Home Assistant and MCP, spoken at real-time speed", spokenConnectedSuite},
	"features-voice":    {"both, spoken at real-time speed", spokenSuite},
	"feeds":             {"the feeds service beside one process for each agent", feedsSuite},
	"math":              {"textbook integrals and derivatives beside SymPy", mathSuite},
	"phrases":           {"times, lengths and numbers of phrases.jsonl, read in this process", phrasesSuite},
	"route":             {"routing of requests.jsonl, beside the chat model unaided", routeSuite},
	"voice-live":        {"the wait for an answer, and CPU in a quiet room, at real-time speed", liveSuite},
	"voice-natural":     {"the wait for the natural voice, and whether it is understood", naturalSuite},
	"voice-budget":      {"spoken and typed requests with every model at work in 1 GB", budgetSuite},
	"voice-commands":    {"the actions that spoken commands reach", commandSuite},
	"voice-orders":      {"spoken coffee orders, beside plain Vosk and plain whisper.cpp", ordersSuite},
	"voice-dictation":   {"word errors and speed in free speech, beside the same two", dictationSuite},
	"voice-requests":    {"requests.jsonl read by Piper's voices, beside the same two", requestsSuite},
	"voice-wake":        {"the wake word in quiet and over babble, and other words", wakeSuite},
	"voice-hour":        {"false wakes in an hour of flite's speech", wakeHourSuite},
	"launcher":          {"restarts, the memory guard, the footprint and 500 random kills", launcherSuite},
	"footprint":         {"memory at work and when idle, alone", footprintSuite},
	"kills":             {"those kills alone, and whether what pipit says of each message is true", killSuite},
	"llm":               {"reading, writing, tool calls, whole requests, shared passages and memory beside llama-server", llmSuite},
	"swarm":             {"a full report on an article, beside llama-server and beside 15 separate readers", swarmSuite},
	"swarm-sentiment":   qualitySuite("sentiment", scoreSentiment),
	"swarm-summary":     qualitySuite("summary", scoreSummaries),
	"swarm-translation": qualitySuite("translation", scoreTranslations),
}

// measure is one result. Ratio is above 1 where pipit is better than the peer.
type measure struct {
	Suite     string  `json:"suite"`
	Name      string  `json:"name"`
	Value     float64 `json:"value"`
	Unit      string  `json:"unit"`
	Peer      string  `json:"peer,omitempty"`
	PeerValue float64 `json:"peer_value,omitempty"`
	Ratio     float64 `json:"ratio,omitempty"`
	Target    string  `json:"target,omitempty"`
	Met       *bool   `json:"met,omitempty"`
}

// against sets the peer's figure, for a unit in which less is better.
func (m measure) against(peer string, value float64) measure {
	m.Peer, m.PeerValue, m.Ratio = peer, value, value/m.Value
	return m
}

// againstRate is against for a unit in which more is better. A peer that scored nothing gives no ratio.
func (m measure) againstRate(peer string, value float64) measure {
	if m.Peer, m.PeerValue = peer, value; value > 0 {
		m.Ratio = m.Value / value
	}
	return m
}

func (m measure) atMost(limit float64) measure {
	m.Target, m.Met = fmt.Sprintf("at most %g", limit), new(m.Value <= limit)
	return m
}

func (m measure) atLeast(least float64) measure {
	m.Target, m.Met = fmt.Sprintf("at least %g", least), new(m.Value >= least)
	return m
}

func (m measure) ratioAtLeast(least float64) measure {
	m.Target, m.Met = fmt.Sprintf("at least %gx", least), new(m.Ratio >= least)
	return m
}

// run is one suite being run.
type run struct {
	suite    string
	data     string // the folder of evaluation data, or empty
	measures []measure
	cleanups []func()
}

func (r *run) report(m measure) {
	m.Suite = r.suite
	r.measures = append(r.measures, m)
}

// Command is `pipit bench`.
func Command() *cobra.Command {
	names := slices.Sorted(maps.Keys(suites))
	about := []string{"Runs the named suites, or all; `voice` and `answers` each name all that begin so. Keep the machine quiet meanwhile.", ""}
	for _, name := range names {
		about = append(about, fmt.Sprintf("  %-17s %s", name, suites[name].about))
	}
	command := &cobra.Command{Use: "bench [SUITE...]", Long: strings.Join(about, "\n"), ValidArgs: append(slices.Clone(names), "voice", "answers"), Args: cobra.OnlyValidArgs}
	asJSON := cli.JSONFlag(command)
	data := command.Flags().String("data", "", "the `folder` of evaluation data, for the suites that use it")
	command.RunE = func(command *cobra.Command, chosen []string) error {
		if len(chosen) == 0 {
			chosen = names
		}
		if at := slices.Index(chosen, "voice"); at >= 0 {
			voice := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, "voice-") })
			chosen = slices.Replace(chosen, at, at+1, voice...)
		}
		if at := slices.Index(chosen, "answers"); at >= 0 {
			chosen = slices.Replace(chosen, at, at+1, "answers-reader", "answers-library", "answers-speed", "answers-scale")
		}
		measures := []measure{}
		var failures []error
		for _, name := range chosen {
			cli.Note("measuring %s", suites[name].about)
			r := &run{suite: name, data: *data}
			if err := suites[name].run(command.Context(), r); err != nil {
				failures = append(failures, fmt.Errorf("%s: %s", name, explain.Error(err)))
			}
			for _, cleanup := range slices.Backward(r.cleanups) {
				cleanup()
			}
			measures = append(measures, r.measures...)
		}
		if *asJSON {
			return errors.Join(append(failures, cli.PrintJSON(map[string]any{"measures": measures}))...)
		}
		return errors.Join(append(failures, printMeasures(measures))...)
	}
	return command
}

func printMeasures(measures []measure) error {
	rows := [][]string{{"SUITE", "MEASURE", "PIPIT", "PEER", "RATIO", "TARGET"}}
	for _, m := range measures {
		peer, ratio, target := "", "", m.Target
		if m.Peer != "" {
			peer = fmt.Sprintf("%s (%s)", figure(m.PeerValue), m.Peer)
		}
		if m.Ratio > 0 {
			ratio = fmt.Sprintf("%.2fx", m.Ratio)
		}
		if m.Met != nil {
			target += map[bool]string{true: ": met", false: ": MISSED"}[*m.Met]
		}
		rows = append(rows, []string{m.Suite, m.Name, figure(m.Value) + " " + m.Unit, peer, ratio, target})
	}
	return cli.PrintTable(rows)
}

func figure(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

// quantile takes q from 0 to 1.
func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1)+0.5)]
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
