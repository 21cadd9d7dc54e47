package grammar

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"
)

func rule(text string) (*Rule, error) {
	schema, err := Parse(text)
	if err != nil {
		return nil, err
	}
	return JSON(schema, Options{})
}

func matches(r *Rule, text string) bool {
	state := r.Start().Walk(text)
	return state != nil && state.Complete
}

func TestWhatASchemaAllows(t *testing.T) {
	for _, test := range []struct {
		schema  string
		yes, no []string
	}{
		{`{"type":"number","minimum":0.25,"exclusiveMaximum":0.75}`, []string{"0.25", "0.5", "0.749999"}, []string{"0", "0.2", "0.75", "0.", ".5"}},
		{`{"type":"number"}`, []string{"0", "-0.5", "12.0", "3.14159"}, []string{"-", "01", "1.", "1e3"}},
		{`{"type":"string","maxLength":2}`, []string{`""`, `"é🐦"`, `"\n\""`}, []string{`"abc"`, "\"\n\"", "\"\xff\"", "\"\xed\xa0\x80\""}},
		{`{"type":"array","items":{"type":"boolean"},"minItems":1,"maxItems":2}`, []string{"[true]", "[true,false]"}, []string{"[]", "[true,]", "[true,true,true]"}},
		{`{"properties":{"a":{"const":"<"},"b":{"type":"null"},"c":false},"required":["b"]}`, []string{`{"b":null}`, `{"b":null,"a":"<"}`}, []string{`{}`, `{"b":null,"c":1}`}},
		{`{"$ref":"#/$defs/n","$defs":{"n":{"enum":[1,12]}}}`, []string{"1", "12"}, []string{"2"}},
	} {
		r, err := rule(test.schema)
		if err != nil {
			t.Fatalf("%s: %v", test.schema, err)
		}
		for want, texts := range map[bool][]string{true: test.yes, false: test.no} {
			for _, text := range texts {
				if matches(r, text) != want {
					t.Errorf("under %s, %q is allowed: %v", test.schema, text, !want)
				}
			}
		}
	}
}

func TestASchemaThatCannotBeKeptToIsRefused(t *testing.T) {
	for schema, cause := range map[string]string{
		`{"type":"string","pattern":"a+"}`:                        "pattern is not supported",
		`{"type":"integer","minimum":1.2,"maximum":1.8}`:          "no number",
		`{"type":"string","minLength":3,"maxLength":2}`:           "no room",
		`{"$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/a"}}}`: "refers to itself",
		`{"enum":[]}`: "no value",
	} {
		if _, err := rule(schema); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gave %v", schema, err)
		}
	}
}

func TestASchemasSizeIsLimited(t *testing.T) {
	nested := func(depth int) string {
		return strings.Repeat(`{"properties":{"a":`, depth) + "{}" + strings.Repeat("}}", depth)
	}
	wide := func(values int) string { return `{"anyOf":[{}` + strings.Repeat(",{}", values-2) + "]}" }
	doubling := []string{`"0":{}`}
	for i := range 12 {
		doubling = append(doubling, fmt.Sprintf(`"%d":{"anyOf":[{"$ref":"#/$defs/%d"},{"$ref":"#/$defs/%[2]d"}]}`, i+1, i))
	}
	for schema, cause := range map[string]string{
		nested(32): "<nil>", nested(33): "32 deep", nested(4000): "32 deep", wide(1000): "<nil>", wide(1001): "1000 values",
		`{"$ref":"#/$defs/12","$defs":{` + strings.Join(doubling, ",") + "}}": "1000 values", strings.Repeat(" ", 256<<10) + "{}": "bytes",
	} {
		if _, err := rule(schema); !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("%.40s, of %d bytes, gave %.100v", schema, len(schema), err)
		}
	}
}

func TestIntegerBoundsAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low := rapid.IntRange(-5000, 5000).Draw(t, "low")
		high := low + rapid.IntRange(0, 20000).Draw(t, "width")
		r, err := rule(fmt.Sprintf(`{"type":"integer","minimum":%d,"maximum":%d}`, low, high))
		if err != nil {
			t.Fatal(err)
		}
		for _, n := range []int{low - 1, low, high, high + 1, rapid.IntRange(-30000, 30000).Draw(t, "n")} {
			if matches(r, fmt.Sprint(n)) != (low <= n && n <= high) {
				t.Fatalf("%d is judged wrongly", n)
			}
		}
	})
}

func anySchema(t *rapid.T, depth int) map[string]any {
	pick := func(low, high int) int { return rapid.IntRange(low, high).Draw(t, "n") }
	least := pick(0, 2)
	switch pick(0, 4+3*min(depth, 1)) {
	case 0:
		return map[string]any{"type": "string", "minLength": least, "maxLength": least + pick(0, 5)}
	case 1:
		return map[string]any{"type": "integer", "exclusiveMinimum": pick(-2000, 0), "maximum": pick(1, 2000)}
	case 2:
		low := float64(pick(-3000, 3000)) / 70
		return map[string]any{"type": "number", "minimum": low, "exclusiveMaximum": low + float64(pick(1, 500))/300}
	case 3:
		return map[string]any{"type": []string{"boolean", "null"}}
	case 4:
		return map[string]any{"enum": []any{rapid.String().Draw(t, "word"), 1.5, nil}}
	case 5:
		return map[string]any{"type": "array", "items": anySchema(t, depth-1), "minItems": least, "maxItems": least + pick(0, 2)}
	case 6:
		return map[string]any{"anyOf": []any{anySchema(t, depth-1), anySchema(t, depth-1)}}
	}
	properties, required := map[string]any{}, []string{}
	for _, name := range rapid.SliceOfNDistinct(rapid.StringN(0, 4, -1), 0, 4, rapid.ID).Draw(t, "names") {
		if properties[name] = anySchema(t, depth-1); pick(0, 1) == 1 {
			required = append(required, name)
		}
	}
	return map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

func TestAnyWalkThroughAnySchemaIsValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := Encode(anySchema(t, 3))
		r, err := rule(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		var written []byte
		for state := r.Start(); !state.Complete || state.Choices() > 0 && rapid.Bool().Draw(t, "more"); {
			if state.Choices() == 0 {
				t.Fatalf("%s: %q is a dead end", text, written)
			}
			b := rapid.Byte().Draw(t, "byte") * 37
			for !state.allowed.has(b) {
				b++
			}
			written, state = append(written, b), state.Step(b)
		}
		var schema jsonschema.Schema
		var value any
		_ = json.Unmarshal([]byte(text), &schema)
		resolved, _ := schema.Resolve(nil)
		if err = json.Unmarshal(written, &value); err == nil {
			err = resolved.Validate(value)
		}
		if err != nil || !utf8.Valid(written) {
			t.Fatalf("%s allowed %q: %v", text, written, err)
		}
	})
}
