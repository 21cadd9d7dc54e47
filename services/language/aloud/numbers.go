package aloud

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// rewriters are for what a template cannot say. Each takes a match and its groups.
func (t *tables) rewriters() map[string]func(g []string) string {
	var marks []string
	for mark, said := range t.Marks {
		marks = append(marks, mark, said)
	}
	inAddress := strings.NewReplacer(marks...)
	return map[string]func([]string) string{
		"@date": t.date, "@clock": t.clock, "@telephone": t.telephone, "@money": t.money, "@unit": t.unit, "@fraction": t.fraction,

		"@address":  func(g []string) string { return inAddress.Replace(g[1]) },
		"@digits":   func(g []string) string { return g[1] + oneByOne(g[2]) + g[3] },
		"@scale":    func(g []string) string { return g[1] + g[2] + " " + t.Scales[g[3]] },
		"@operator": func(g []string) string { return g[1] + " " + t.Operators[g[2]] + " " + g[3] },
		"@function": func(g []string) string { return t.Functions[g[1]] + " (" },
		"@symbol":   func(g []string) string { return t.Symbols[g[1]] },
	}
}

func (t *tables) say(key string, values ...any) string { return fmt.Sprintf(t.Words[key], values...) }

func (t *tables) date(g []string) string {
	date, err := time.Parse(time.DateOnly, g[1])
	if err != nil {
		return g[0]
	}
	return date.Format(t.Words["date"])
}

func (t *tables) clock(g []string) string {
	hour, _ := strconv.Atoi(g[1])
	said, minutes, half := strconv.Itoa(hour), g[2], t.Words[strings.ToLower(g[4])]
	switch {
	case minutes == "00" && half != "":
	case minutes == "00" && hour == 0:
		said = t.say("midnight")
	case minutes == "00" && hour > 12:
		said = t.say("late_hour", said)
	case minutes == "00":
		said = t.say("hour", said)
	case minutes[0] == '0':
		said = t.say("early_minutes", said, minutes[1:])
	default:
		said += " " + minutes
	}
	if seconds, _ := strconv.Atoi(g[3]); seconds > 0 {
		return t.say("and", said+half, t.writer.Count(seconds, t.say("second")))
	}
	return said + half
}

// counted takes a noun as "metre" or "foot|feet".
func (t *tables) counted(amount, noun string) string {
	one, many, _ := strings.Cut(noun, "|")
	if amount == "1" {
		return "1 " + one
	}
	return amount + " " + cmp.Or(many, t.writer.Plural(one))
}

func oneByOne(digits string) string { return strings.Join(strings.Split(digits, ""), " ") }

func (t *tables) telephone(g []string) string {
	if strings.Count(g[0], ".") == 1 {
		return g[0] // a decimal, matched so that its digits are left alone
	}
	groups := strings.FieldsFunc(g[0], func(r rune) bool { return !unicode.IsDigit(r) })
	for i, group := range groups {
		groups[i] = oneByOne(group)
	}
	if strings.HasPrefix(g[0], "+") {
		return t.say("plus", strings.Join(groups, ", "))
	}
	return strings.Join(groups, ", ")
}

func (t *tables) money(g []string) string {
	names, amount, scale := t.Currencies[g[1]], g[2], g[3]
	whole, cents, _ := strings.Cut(amount, ".")
	if len(cents) != 2 || scale != "" {
		return t.counted(amount+scale, names[0])
	}
	large, small := t.counted(whole, names[0]), t.counted(strings.TrimPrefix(cents, "0"), names[1])
	switch {
	case cents == "00":
		return large
	case whole == "0":
		return small
	}
	return t.say("and", large, small)
}

func (t *tables) unit(g []string) string {
	if g[2] == "" && g[3] == "s" && strings.HasSuffix(g[1], "0") {
		return g[0] // the 1990s
	}
	return t.counted(g[1], t.Units[g[3]]) + g[4]
}

func (t *tables) fraction(g []string) string {
	alone, afterWhole, _ := strings.Cut(t.Fractions[g[2]], "|")
	if whole := strings.TrimSpace(g[1]); whole != "" {
		return t.say("and", whole, cmp.Or(afterWhole, alone)) + g[3]
	}
	return g[1] + alone + g[3]
}
