package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// layout is where a table's readings are.
type layout struct {
	header
	filter
	times      timeColumns
	zoneColumn int
	value      int
	signs      signs
	texts      []int // other columns of words
	codes      []int // columns of numbers that may be labels
	statement  statement
	endsOpen   bool // every row has an empty cell more than the header
}

func (l *layout) valueOf(r row) string {
	value, _ := l.signs.signed(r, l.value)
	return value
}

var errNoRows = errors.New("it has no rows with a time and a number")

// survey finds the layout in a table's first rows, and gives those of them that are to be read.
func survey(sample []sorted, options Options) (l layout, data []sorted, err error) {
	l.header = findHeader(sample)
	if l.filter, err = newFilter(l.header, options.Where); err != nil && l.skip < len(sample) {
		return l, nil, err
	}
	all := slices.DeleteFunc(slices.Clone(sample[l.skip:]), func(r sorted) bool { return l.isRepeatedIn(r.row) })
	if len(all) == 0 {
		return l, nil, errNoRows
	}
	if data = slices.DeleteFunc(slices.Clone(all), func(r sorted) bool { return !l.keeps(r.row) }); len(data) == 0 {
		data = all
	}
	columns := byKind(data)
	if l.times, err = findTime(l.header, data, columns, options); err != nil {
		return l, nil, err
	}
	l.zoneColumn = slices.IndexFunc(l.names, func(name string) bool { return isOneOf(name, zoneNames) })
	isFree := func(column int) bool { return column != l.zoneColumn && !slices.Contains(l.times.all(), column) }
	texts, numbers := keep(columns[words], isFree), keep(columns[number], isFree)
	if l.value, err = l.findValue(numbers, texts, options); err != nil {
		return l, nil, err
	}
	l.signs = l.findSigns(data, l.value, texts)
	l.statement = l.findStatement(data, numbers, texts)
	l.texts = keep(texts, func(column int) bool { return column != l.value && column != l.signs.column })
	l.codes = keep(numbers, func(column int) bool { return column != l.value && l.isCode(data, column) })
	return l, data, l.signs.settle(data, l.value, options.Credit)
}

func (l *layout) findValue(numbers, texts []int, options Options) (int, error) {
	if options.Column != "" {
		return l.column(options.Column)
	}
	several := len(numbers) > 1
	numbers = keep(numbers, func(column int) bool {
		name := strings.ToLower(l.name(column))
		unnamedIndex := column == 0 && several && l.names != nil && l.names[0] == "" // as pandas writes
		isID := several && namesSubject(name, subjectNames) && hasWord(name, subjectEndings)
		return column < l.width && !unnamedIndex && !isID && !slices.Contains(counterNames, name) && !slices.Contains(timeWords, name)
	})
	if len(numbers) == 1 {
		return numbers[0], nil
	}
	if len(numbers) == 0 {
		if subjects := keep(texts, func(column int) bool { return namesSubject(l.name(column), subjectNames) }); len(subjects) > 0 && options.Where == "" {
			return none, fmt.Errorf("its first rows hold no numbers: if later ones do, choose them with %s", l.with(l.name(subjects[0]), "…"))
		}
		return none, errors.New("no column beside the time holds numbers")
	}
	for _, wanted := range append([]string{options.Feed}, valueNames...) {
		if found := l.called(wanted, numbers); len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			numbers = found // the columns of a ticker that the feed is named after, or the closes of all
		}
	}
	return none, fmt.Errorf("the values could be in column %s: say which with --column", l.list(numbers))
}
