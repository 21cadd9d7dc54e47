package grammar

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	largestWhole = 1e15 - 1 // below which a float64 holds every integer
	// A fraction is written in millionths, so that 15 digits cover it and it reads back exactly.
	decimals = 6
)

var digit = span('0', '9', "")

// number is a JSON number within the schema's bounds.
func number(s *jsonschema.Schema, fractional bool) (*Rule, error) {
	options := signed(s, 0)
	if fractional {
		options = append(options, signed(s, decimals)...)
	}
	if len(options) == 0 {
		return nil, errors.New("no number lies within its bounds")
	}
	return Any(options...), nil
}

// signed covers the numbers within the bounds that have up to that many decimal places.
func signed(s *jsonschema.Schema, places int) (options []*Rule) {
	scale := math.Pow10(places)
	low, high := int64(-largestWhole), int64(largestWhole)
	// Scaling a bound can round it either way, so each is found by comparing as a validator would.
	first := func(bound float64, beyond func(value float64) bool) int64 {
		units := int64(max(min(bound*scale, 2*largestWhole), -2*largestWhole)) - 2
		for tries := 0; tries < 4 && !beyond(float64(units)/scale); tries++ {
			units++
		}
		return units
	}
	if bound := s.Minimum; bound != nil {
		low = max(low, first(*bound, func(value float64) bool { return value >= *bound }))
	}
	if bound := s.ExclusiveMinimum; bound != nil {
		low = max(low, first(*bound, func(value float64) bool { return value > *bound }))
	}
	if bound := s.Maximum; bound != nil {
		high = min(high, first(*bound, func(value float64) bool { return value > *bound })-1)
	}
	if bound := s.ExclusiveMaximum; bound != nil {
		high = min(high, first(*bound, func(value float64) bool { return value >= *bound })-1)
	}
	options = between(max(low, 0), high, places)
	if negative := between(max(-high, 1), -low, places); negative != nil {
		options = append(options, Seq(Text("-"), Any(negative...)))
	}
	return options
}

// between covers low to high, in units of the last decimal place, with blocks like 12[3-7][0-9][0-9].
func between(low, high int64, places int) (blocks []*Rule) {
	// The blocks share their free digits, or a schema with many numbers would take hundreds of megabytes.
	tails := []*Rule{Seq()}
	for low <= high {
		size, free := int64(1), 0
		// A whole number has no leading zero, so only decimal places may be free in a block that starts at 0.
		for (low > 0 || free < places) && low%(size*10) == 0 && low+size*10-1 <= high {
			size, free = size*10, free+1
		}
		for len(tails) <= free {
			tails = append(tails, prepend(digit, tails[len(tails)-1], len(tails), places, true))
		}
		count := min(10-low/size%10, (high-low+1)/size)
		blocks = append(blocks, block(low, byte(count), tails[free], free, places))
		low += count * size
	}
	return blocks
}

// block begins at low. Its last digits are free, and the one before them takes count values.
func block(low int64, count byte, rest *Rule, free, places int) *Rule {
	text := strconv.FormatInt(low, 10)
	text = strings.Repeat("0", max(places+1-len(text), 0)) + text
	for i := len(text) - free - 1; i >= 0; i, count = i-1, 1 {
		rest = prepend(span(text[i], text[i]+count-1, ""), rest, len(text)-i, places, strings.Trim(text[i:], "0") == "")
	}
	return rest
}

// prepend puts a digit, which is so many from the end, before the rest. Where all of those may be zeros, they may be left out.
func prepend(this, rest *Rule, fromEnd, places int, mayBeZeros bool) *Rule {
	switch {
	case fromEnd == places:
		return Seq(Text("."), this, rest)
	case fromEnd < places && mayBeZeros:
		return Optional(this, rest)
	}
	return Seq(this, rest)
}
