package times

import (
	"pipit/services/language/quantity"
	"pipit/services/platform/when"
)

// matcher tries the ways of a grammar in order, and goes back when one leads nowhere.
type matcher struct {
	numbers *quantity.Reader
	words   []word
	texts   []string
	// prefix is set where the words may go on after the match.
	prefix bool

	builder  when.Builder
	value    int // the last one read
	result   when.When
	furthest int
}

// pending is what is left to match of the ways that led to this one.
type pending struct {
	items []item
	outer *pending
}

func (m *matcher) match(items []item, then *pending, at int) bool {
	for len(items) == 0 {
		if then == nil {
			return m.finish(at)
		}
		items, then = then.items, then.outer
	}
	var next word
	if at < len(m.words) {
		next = m.words[at]
	}
	m.furthest = max(m.furthest, at)
	it, rest := &items[0], items[1:]
	switch it.kind {
	case literal:
		return next.text == it.text && m.match(rest, then, at+1)
	case mark:
		fits := next.before == it.text[0] || it.text[0] == noComma && next.before != ','
		return fits && m.match(rest, then, at)
	case remember:
		m.value = it.value
		return m.match(rest, then, at)
	case record:
		value := m.value
		if it.fixed {
			value = it.value
		}
		return it.fact(&m.builder, value) && m.match(rest, then, at)
	case readValue:
		return next.bits&numberBit != 0 && m.read(it, rest, then, at)
	}
	builder, value, after := m.builder, m.value, pending{rest, then}
	for i := range it.rule.ways {
		if w := &it.rule.ways[i]; w.mayBeEmpty || w.starts&next.bits != 0 {
			if m.match(w.items, &after, at) {
				return true
			}
			m.builder, m.value = builder, value
		}
	}
	return false
}

func (m *matcher) finish(at int) (ok bool) {
	m.furthest = max(m.furthest, at)
	if at == len(m.words) && !m.prefix {
		m.result, ok = m.builder.Done()
	}
	return ok || m.prefix
}

// read runs one of the built-in readers.
func (m *matcher) read(it *item, rest []item, then *pending, at int) bool {
	said := m.texts[at:]
	used := 0
	switch it.text {
	case "clock":
		return m.builder.ClockInFigures(said[0]) && m.match(rest, then, at+1)
	case "date":
		return m.builder.DateInFigures(said[0]) && m.match(rest, then, at+1)
	case "seconds":
		return m.readSeconds(rest, then, at)
	case "small":
		m.value, used = m.numbers.LeadingSmall(said)
	case "padded":
		if len(said[0]) == 2 && said[0][0] == '0' {
			m.value, used = m.numbers.LeadingSmall(said)
		}
	case "ordinal":
		m.value, used = m.numbers.LeadingOrdinal(said)
	case "number":
		if number, count := m.numbers.LeadingNumber(said); count > 0 && number.IsInt() && number.Num().BitLen() < 31 {
			m.value, used = int(number.Num().Int64()), count
		}
	case "year":
		m.value, used = m.readYear(said)
	}
	bounds := it.bounds
	return used > 0 && m.value >= bounds.least && m.value <= bounds.most && m.value%max(bounds.step, 1) == 0 && m.match(rest, then, at+used)
}

// readYear reads a year that is said in two halves: "nineteen sixty nine".
func (m *matcher) readYear(said []string) (year, used int) {
	century, first := m.numbers.LeadingSmall(said)
	year, second := m.numbers.LeadingSmall(said[first:])
	if first == 0 || year < 10 || year > 99 || said[0][0] <= '9' {
		return 0, 0
	}
	return 100*century + year, first + second
}

// readSeconds tries each length of time that starts here, longest first.
func (m *matcher) readSeconds(rest []item, then *pending, at int) bool {
	end := at
	for end < len(m.words) && m.words[end].bits&numberBit != 0 {
		end++
	}
	for builder := m.builder; end > at+1; end-- {
		if seconds, ok := m.numbers.ReadDuration(m.texts[at:end]); ok && seconds > 0 && seconds < 1e9 {
			m.builder, m.value = builder, int(seconds)
			if m.match(rest, then, end) {
				return true
			}
		}
	}
	return false
}
