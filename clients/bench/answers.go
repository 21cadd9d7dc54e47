package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pipit/clients/session"
	"pipit/proto/rpc"
	"pipit/services/platform/analysis"
)

// The reader's confidence was fitted to the rows of each file at even places, from 0. The rest are reported apart.
func isHeldOut(row int) bool { return row%2 == 1 }

// splitMean is a mean over all rows, and over those that were held out.
type splitMean struct{ sum, count, heldSum, heldCount float64 }

func (t *splitMean) add(row int, value float64) {
	t.sum, t.count = t.sum+value, t.count+1
	if isHeldOut(row) {
		t.heldSum, t.heldCount = t.heldSum+value, t.heldCount+1
	}
}

func (t *splitMean) addIf(row int, holds bool) { t.add(row, percentIf(holds)/100) }

func (t splitMean) reportMean(r *run, name, unit string, least float64) {
	r.report(measure{Name: fmt.Sprintf("%s, n=%.0f", name, t.count), Value: t.sum / t.count, Unit: unit}.atLeast(least))
	r.report(measure{Name: fmt.Sprintf("  the %.0f not used to calibrate", t.heldCount), Value: t.heldSum / t.heldCount, Unit: unit})
}

func (t splitMean) reportCount(r *run, name string, target func(measure) measure) {
	r.report(target(measure{Name: name, Value: t.sum, Unit: fmt.Sprintf("of %.0f", t.count)}))
	r.report(measure{Name: "  those not used to calibrate", Value: t.heldSum, Unit: fmt.Sprintf("of %.0f", t.heldCount)})
}

// readerSuite asks each paragraph its own questions, and those of a paragraph half the file away.
func readerSuite(ctx context.Context, r *run) error {
	rows, err := dataRows[struct {
		Text      string
		Questions []struct{ Question, Answer string }
	}](r, "questions.jsonl")
	if err != nil {
		return err
	}
	box, err := r.sandbox("offline = true\n")
	if err != nil {
		return err
	}
	var f1, declined splitMean
	for i, row := range rows {
		args := []string{"analyze", "--json", "--only", "answers", "--text", row.Text}
		all := slices.Concat(row.Questions, rows[(i+len(rows)/2)%len(rows)].Questions)
		for _, asked := range all {
			args = append(args, "--question", asked.Question)
		}
		output, _, err := box.pipit(ctx, args...)
		var report analysis.Report
		if err != nil || json.Unmarshal([]byte(output), &report) != nil || len(report.Answers) != len(all) {
			return errors.Join(err, fmt.Errorf("the report has gaps: %v", report.Gaps))
		}
		for j, answer := range report.Answers {
			if j < len(row.Questions) {
				f1.add(i, wordF1(answer.Text, all[j].Answer)/100)
			} else {
				declined.add(i, percentIf(!answer.Answered))
			}
		}
	}
	f1.reportMean(r, "answers from a paragraph", "F1", 0.8)
	declined.reportMean(r, "another paragraph's questions declined", "%", 95)
	return nil
}

// libraryQuestion has no answers if the library has none.
type libraryQuestion struct {
	Question string
	Answers  []string
}

func (q libraryQuestion) isRight(answer string) bool {
	return slices.ContainsFunc(q.Answers, func(right string) bool { return wordF1(answer, right) >= 50 })
}

// askAlone puts a question as a whole process, in a conversation of its own.
func (s *sandbox) askAlone(ctx context.Context, conversation, question string) (report session.Report, millis float64, err error) {
	output, millis, failure := s.pipit(ctx, "ask", "--json", "--conversation", conversation, "--", question)
	if json.Unmarshal([]byte(output), &report) != nil { // a question with no answer also exits with an error
		return report, 0, errors.Join(failure, errors.New("pipit ask printed no report"))
	}
	return report, millis, nil
}

// openLibrary makes a home whose library has the folder, and in which one question has been answered.
func (r *run) openLibrary(ctx context.Context, folder string, first libraryQuestion) (box *sandbox, indexMillis float64, err error) {
	if box, err = r.runningSandbox(ctx, "offline = true\n"); err != nil {
		return nil, 0, err
	}
	if _, indexMillis, err = box.pipit(ctx, "library", "add", folder); err != nil {
		return nil, 0, err
	}
	// The router learns its examples in a new home, and this waits for that.
	route := box.command(ctx, "route", "--no-llm")
	route.Stdin = strings.NewReader(first.Question + "\n")
	if _, _, err = timed(route); err == nil {
		_, _, err = box.askAlone(ctx, "first", first.Question)
	}
	return box, indexMillis, err
}

func (r *run) libraryData() (folder string, questions []libraryQuestion, err error) {
	folders, err := r.dataFiles("library")
	if err != nil {
		return "", nil, err
	}
	questions, err = dataRows[libraryQuestion](r, "library.jsonl")
	return folders[0], questions, err
}

func librarySuite(ctx context.Context, r *run) error {
	folder, questions, err := r.libraryData()
	if err != nil {
		return err
	}
	box, _, err := r.openLibrary(ctx, folder, questions[0])
	if err != nil {
		return err
	}
	var right, wrong, invented splitMean
	loads := 0.0
	for i, asked := range questions {
		report, _, err := box.askAlone(ctx, fmt.Sprint("q", i), asked.Question)
		if err != nil {
			return err
		}
		answered := report.Source == "document" || report.Source == "model" || report.Source == "tool" && report.Status == "done"
		if len(asked.Answers) == 0 {
			invented.addIf(i, answered)
		} else {
			right.addIf(i, asked.isRight(report.Answer))
			wrong.addIf(i, answered && !asked.isRight(report.Answer))
		}
		if box.pid(ctx, rpc.LLM) != 0 {
			loads++
		}
	}
	right.reportCount(r, "questions that the library answers: right", func(m measure) measure { return m.atLeast(110) })
	wrong.reportCount(r, "the same: wrong", func(m measure) measure { return m.atMost(10) })
	invented.reportCount(r, "questions that it does not: answered", func(m measure) measure { return m.atMost(4) })
	r.report(measure{Name: "questions after which the chat model was loaded", Value: loads, Unit: fmt.Sprintf("of %d", len(questions))}.atMost(0))
	return nil
}
