package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"pipit/services/platform/audio"
)

// dataFiles finds evaluation data by a pattern, and fails unless there is some.
func (r *run) dataFiles(pattern string) ([]string, error) {
	paths, _ := filepath.Glob(filepath.Join(r.data, pattern))
	if r.data == "" || len(paths) == 0 {
		return nil, errors.New("it needs evaluation data: give --data a folder with " + pattern)
	}
	return paths, nil
}

// dataRows reads a file with a line of JSON for each row.
func dataRows[Row any](r *run, name string) (rows []Row, err error) {
	paths, err := r.dataFiles(name)
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(paths[0])
	for decoder := json.NewDecoder(bytes.NewReader(content)); err == nil && decoder.More(); {
		rows = append(rows, *new(Row))
		err = decoder.Decode(&rows[len(rows)-1])
	}
	return rows, err
}

func (r *run) articles() (articles []string, err error) {
	paths, err := r.dataFiles("articles/*.txt")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		articles = append(articles, string(content))
	}
	return articles, err
}

// passages cuts the paragraphs of questions.jsonl into texts of so many words, of which no two begin alike.
func (r *run) passages(count, length int) (passages []string, err error) {
	paragraphs, err := dataRows[struct{ Text string }](r, "questions.jsonl")
	var words []string
	for _, paragraph := range paragraphs {
		if words = append(words, strings.Fields(paragraph.Text)...); len(words) >= length {
			passages, words = append(passages, strings.Join(words[:length], " ")), nil
		}
	}
	if err == nil && len(passages) < count {
		err = errors.New("questions.jsonl has too little text")
	}
	return passages, err
}

// toolRequest is a row of requests.jsonl.
type toolRequest struct {
	Text   string
	Accept []string
	Params map[string]any
}

// answeredBy needs the action and every labelled value to be right, apart from case and punctuation.
func (t toolRequest) answeredBy(action string, params map[string]any) bool {
	plain := func(value any) []string {
		return strings.FieldsFunc(strings.ToLower(fmt.Sprint(value)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	for name, value := range t.Params {
		if !slices.Equal(plain(value), plain(params[name])) {
			return false
		}
	}
	return slices.Contains(t.Accept, action)
}

const voiceRate = 16000

// recording is 16 kHz audio.
type recording struct {
	name    string
	samples []byte
}

func secondsOf(samples []byte) float64 { return float64(len(samples)) / 2 / voiceRate }

func (r *run) recordings(ctx context.Context, folder string) (all []recording, err error) {
	paths, err := r.dataFiles(folder + "/*.wav")
	for _, path := range paths {
		samples, err := readSamples(ctx, path)
		if err != nil {
			return nil, err
		}
		all = append(all, recording{strings.TrimSuffix(filepath.Base(path), ".wav"), samples})
	}
	return all, err
}

func readSamples(ctx context.Context, path string) ([]byte, error) {
	file, err := audio.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Rate != voiceRate {
		return nil, fmt.Errorf("%s must be at 16 kHz", path)
	}
	return io.ReadAll(file)
}
