package slots

import (
	"slices"

	"pipit/services/language/words"
)

// Value is a parameter's value, and the words that gave it. A fixed one has no Slot and no words.
type Value struct {
	Param    string
	Slot     *Slot
	Value    any
	From, To int
}

// Is reports whether the value was read by a kind of slot.
func (v Value) Is(kind string) bool { return v.Slot != nil && v.Slot.Kind == kind }

// Typed reports whether the value's words prove it to be one, as those of a number do and those of a name do not.
func (v Value) Typed() bool { return v.Slot != nil && !v.Slot.Open }

// IsOpen reports whether the value is a name or free text.
func (v Value) IsOpen() bool { return v.Slot != nil && v.Slot.Open }

// Spanning reads the value again from other words.
func (v Value) Spanning(sentence words.Sentence, from, to int) (_ Value, ok bool) {
	if from < to {
		v.From, v.To = from, to
		v.Value, ok = v.Slot.Parse(sentence.Slice(from, to))
	}
	return v, ok
}

// Values are those of one command, in the order of their words.
type Values []Value

// Index finds the first value of a kind, or is -1.
func (vs Values) Index(kind string) int {
	return slices.IndexFunc(vs, func(v Value) bool { return v.Is(kind) })
}

// Has reports whether there is a value of a kind.
func (vs Values) Has(kind string) bool { return vs.Index(kind) >= 0 }

// At gives the value that holds a word. If none does, it has no Slot.
func (vs Values) At(word int) Value {
	for _, v := range vs {
		if v.Slot != nil && v.From <= word && word < v.To {
			return v
		}
	}
	return Value{}
}

// Hold reports whether any value has a word between two indexes.
func (vs Values) Hold(from, to int) bool {
	return slices.ContainsFunc(vs, func(v Value) bool { return v.Slot != nil && v.From < to && from < v.To })
}

// With adds a value, in place of any that its parameter had.
func (vs Values) With(value Value) Values {
	vs = slices.DeleteFunc(slices.Clone(vs), func(v Value) bool { return v.Param == value.Param })
	at := slices.IndexFunc(vs, func(v Value) bool { return v.Slot == nil || v.From > value.From })
	if at < 0 {
		at = len(vs)
	}
	return slices.Insert(vs, at, value)
}

// Params gathers the values. A time may come in two parts: "remind me tomorrow to ring Jo at five".
func (vs Values) Params(language *words.Language) map[string]any {
	params := map[string]any{}
	for _, value := range vs {
		if earlier, again := params[value.Param].(string); again && value.Is(When) {
			value.Value = language.JoinTimes(earlier, value.Value.(string))
		}
		params[value.Param] = value.Value
	}
	return params
}
