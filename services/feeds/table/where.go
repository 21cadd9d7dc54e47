package table

import (
	"fmt"
	"slices"
	"strings"
)

// anyText is the text of a condition that keeps every row, and takes them for one series.
const anyText = "*"

type condition struct {
	name, text string
	column     int
}

// splitConditions reads "city=Oslo,metric=rain". A comma that no condition follows is part of the text.
func splitConditions(where string) (conditions []condition) {
	if where == "" {
		return nil
	}
	for part := range strings.SplitSeq(where, ",") {
		if name, text, found := strings.Cut(part, "="); found || conditions == nil {
			conditions = append(conditions, condition{name: name, text: text})
		} else {
			conditions[len(conditions)-1].text += "," + part
		}
	}
	for i := range conditions {
		conditions[i].text = strings.TrimSpace(conditions[i].text)
	}
	return conditions
}

// filter is the conditions that a row must meet.
type filter struct {
	conditions []condition
	mixed      bool // the user has said that rows of different labels are one series
}

func newFilter(h header, where string) (f filter, err error) {
	conditions := splitConditions(where)
	if slices.ContainsFunc(conditions, func(c condition) bool { _, err := h.column(c.name); return err != nil }) && len(conditions) > 1 {
		if name, text, _ := strings.Cut(where, "="); h.called(conditions[1].name, h.columns()) == nil {
			conditions = []condition{{name: name, text: strings.TrimSpace(text)}} // one text, such as "temp,room=hall"
		}
	}
	for _, c := range conditions {
		if c.column, err = h.column(c.name); err != nil {
			return f, err
		}
		if c.text == anyText {
			f.mixed = true
		} else {
			f.conditions = append(f.conditions, c)
		}
	}
	return f, nil
}

func (f filter) keeps(r row) bool {
	for _, c := range f.conditions {
		if r.fault == "" && !strings.EqualFold(r.cell(c.column), c.text) {
			return false
		}
	}
	return true
}

// with gives the options that ask for one more condition.
func (f filter) with(name, text string) (options string) {
	for _, c := range f.conditions {
		options += fmt.Sprintf("--where %q ", c.name+"="+c.text)
	}
	return options + fmt.Sprintf("--where %q", name+"="+text)
}
