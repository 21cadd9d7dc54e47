package source

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/clean"
)

const (
	mostReadings = 100_000
	mostTags     = 100_000
	deepestJSON  = 200
)

// extract gives at least one row, and only one unless the source names a time.
func extract(answer []byte, source *feedsv1.Source) (rows []clean.Raw, err error) {
	answer = bytes.TrimSpace(bytes.TrimPrefix(answer, []byte("\ufeff")))
	var pattern *regexp.Regexp
	if source.Pattern != "" {
		if pattern, err = regexp.Compile(source.Pattern); err != nil {
			return nil, err
		}
	}
	switch {
	case source.Selector != "":
		return fromPage(answer, source, pattern)
	case source.Path != "":
		rows, err = fromJSON(string(answer), source)
	case source.Pattern == "" && bytes.HasPrefix(answer, []byte("{")):
		err = errors.New("the answer is JSON: say where the value is with --path" + offer(string(answer)))
	case source.Pattern == "" && bytes.HasPrefix(answer, []byte("<")):
		err = errors.New("the answer is a page: say where the value is with --selector")
	case source.Pattern == "" && bytes.ContainsRune(answer, '\n'):
		err = errors.New("the answer has several lines: pick the value with --pattern")
	default:
		rows = []clean.Raw{{Value: string(answer)}}
	}
	for i, row := range rows {
		if start, end, found := locate(row.Value, pattern); found {
			rows[i].Value = row.Value[start:end]
		} else {
			rows[i].Fault = noMatch
		}
	}
	return rows, err
}

const noMatch = "the pattern does not match"

// locate finds the value in a text: the pattern's first group, its whole match if it has none, or all of the text without a pattern.
func locate(text string, pattern *regexp.Regexp) (start, end int, found bool) {
	if pattern == nil {
		return 0, len(text), true
	}
	places := pattern.FindStringSubmatchIndex(text)
	if len(places) > 2 {
		places = places[2:]
	}
	if places == nil || places[0] < 0 {
		return 0, 0, false
	}
	return places[0], places[1], true
}

func fromJSON(answer string, source *feedsv1.Source) ([]clean.Raw, error) {
	if tooDeep(answer) {
		return nil, fmt.Errorf("the answer is nested more than %d deep", deepestJSON)
	}
	if !gjson.Valid(answer) {
		return nil, fmt.Errorf("the answer is not JSON: it begins %.60q", answer)
	}
	found := gjson.Get(answer, source.Path)
	if !found.Exists() || found.IsObject() {
		// Kraken and Termux:API report failures in an answer that otherwise counts as a success.
		for _, path := range []string{"error.0", "error", "API_ERROR"} {
			if complaint := gjson.Get(answer, path); complaint.Type == gjson.String {
				return nil, fmt.Errorf("the source reports %.200q", complaint.Str)
			}
		}
		return nil, fmt.Errorf("the answer has no value at %q%s", source.Path, offer(answer))
	}
	values, times := items(found), []gjson.Result{{}}
	if source.Time != "" {
		times = items(gjson.Get(answer, source.Time))
	}
	switch {
	case len(values) > mostReadings:
		return nil, fmt.Errorf("the answer has more than %d values", mostReadings)
	case source.Time == "" && len(values) > 1:
		return nil, fmt.Errorf("%q gives %d values: pick one, as %q does, or say where their times are with --time", source.Path, len(values), source.Path+"|0")
	case len(values) == 0 || len(times) != len(values):
		return nil, fmt.Errorf("the answer has %d values at %q and %d times at %q", len(values), source.Path, len(times), source.Time)
	}
	rows := make([]clean.Raw, len(values))
	for i, value := range values {
		rows[i] = clean.Raw{Time: times[i].String(), Value: value.String()}
	}
	return rows, nil
}

func items(found gjson.Result) (all []gjson.Result) {
	if found.Exists() && !found.IsArray() {
		return []gjson.Result{found}
	}
	found.ForEach(func(_, item gjson.Result) bool {
		all = append(all, item)
		return len(all) <= mostReadings
	})
	return all
}

// tooDeep guards the validator, which recurses. It counts brackets in strings too, which is close enough.
func tooDeep(text string) bool {
	depth := 0
	return slices.ContainsFunc([]byte(text), func(c byte) bool {
		switch c {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(0, depth-1)
		}
		return depth > deepestJSON
	})
}

// offer lists the first paths at which the answer has numbers.
func offer(answer string) string {
	var paths []string
	var walk func(prefix string, node gjson.Result, depth int)
	walk = func(prefix string, node gjson.Result, depth int) {
		node.ForEach(func(key, value gjson.Result) bool {
			path := prefix + gjson.Escape(key.String())
			if value.Type == gjson.JSON && depth < 5 {
				walk(path+".", value, depth+1)
			} else if _, err := clean.Number(value.String(), clean.Point); err == nil {
				paths = append(paths, fmt.Sprintf("%.80s (%.20s)", path, value))
			}
			return len(paths) < 12 && !node.IsArray()
		})
	}
	if walk("", gjson.Parse(answer), 0); len(paths) == 0 {
		return ""
	}
	return "; it has numbers at " + strings.Join(paths, ", ")
}
