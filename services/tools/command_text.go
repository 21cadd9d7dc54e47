package tools

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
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

func asItIs(text string) string { return text }

func inJSONString(text string) string {
	encoded, _ := json.Marshal(text) // text always encodes
	return string(encoded[1 : len(encoded)-1])
}

func inURL(text string) string {
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") // right in a path too
}

// inAddress lets a value be a whole path, or a host with its port.
func inAddress(text string) string {
	return strings.NewReplacer("%2F", "/", "%3A", ":").Replace(inURL(text))
}

var placeholder = regexp.MustCompile(`\{\w+(:json|:url)?\}`)

// escapeFor keeps a plain {param} from adding fields to an argument that is an address or JSON.
func escapeFor(argument string) func(string) string {
	if strings.HasPrefix(argument, "http://") || strings.HasPrefix(argument, "https://") {
		return inAddress
	}
	blank := strings.TrimSpace(placeholder.ReplaceAllString(argument, "0"))
	isObjectOrList := strings.HasPrefix(blank, "{") || strings.HasPrefix(blank, "[")
	if isObjectOrList && strings.Contains(blank, `"`) && json.Valid([]byte(blank)) {
		return inJSONString
	}
	return asItIs
}

// filler replaces each {param} in one pass, so that a value is never read as a template.
func (a commandAction) filler(values map[string]any, escape func(string) string, more ...string) *strings.Replacer {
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
		more = append(more, "{"+param+"}", escape(text), "{"+param+":json}", string(encoded), "{"+param+":url}", inURL(text))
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
	return a.filler(values, asItIs, outputs...).Replace(template), nil
}
