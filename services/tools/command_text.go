package tools

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// How a TOML plugin's values get into its arguments, and its output into its reply.

const outputField = "{output."

// mentions reports whether a template has a parameter, in any of its forms.
func mentions(template, param string) bool {
	return slices.ContainsFunc([]string{"}", ":json}", ":url}"}, func(form string) bool { return strings.Contains(template, "{"+param+form) })
}

// checkQuoting refuses "{text:json}" in quotation marks, where the value's own would end the string.
func checkQuoting(template, param string) error {
	if strings.Contains(template, `"{`+param+`:json}`) {
		return fmt.Errorf("{%s:json} brings its own quotation marks: write it without any", param)
	}
	return nil
}

func (a commandAction) checkExits() error {
	for _, code := range slices.Concat(slices.Sorted(maps.Keys(a.Exits)), slices.Sorted(maps.Keys(a.Failures))) {
		if number, err := strconv.Atoi(code); err != nil || number < 1 || number > 128 || strconv.Itoa(number) != code {
			return fmt.Errorf("%q is no exit code: those under exits and failures are from 1 to 128", code)
		}
		if a.Exits[code] != "" && a.Failures[code] != "" {
			return fmt.Errorf("exit code %s is under both exits and failures", code)
		}
	}
	return nil
}

// filler replaces each {param} in one pass, so that a value is never read as a template.
func (a commandAction) filler(values map[string]any, more ...string) *strings.Replacer {
	for param, declared := range a.Params {
		value := values[param]
		if value == nil {
			value = declared.Default
		}
		encoded, _ := json.Marshal(value) // text, a number or a switch
		text := fmt.Sprint(value)
		if number, ok := value.(float64); ok {
			text = strconv.FormatFloat(number, 'f', -1, 64)
		}
		inURL := strings.ReplaceAll(url.QueryEscape(text), "+", "%20") // right in a path too
		more = append(more, "{"+param+"}", text, "{"+param+":json}", string(encoded), "{"+param+":url}", inURL)
	}
	return strings.NewReplacer(more...)
}

// word fills in a reply. {output.PATH} is a field of output that is JSON.
func (a commandAction) word(template string, values map[string]any, output string) (string, error) {
	outputs := []string{"{output}", output}
	for _, rest := range strings.Split(template, outputField)[1:] {
		path, _, closed := strings.Cut(rest, "}")
		if !closed {
			continue
		}
		field := gjson.Get(output, path)
		if !json.Valid([]byte(output)) || field.Type == gjson.Null {
			return "", fmt.Errorf("its output is not JSON with a field %s", path)
		}
		var items []string
		for _, item := range field.Array() { // any other value is a list of one
			items = append(items, item.String())
		}
		outputs = append(outputs, outputField+path+"}", strings.Join(items, ", "))
	}
	return a.filler(values, outputs...).Replace(template), nil
}
