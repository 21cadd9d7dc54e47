package math

import (
	"slices"
	"strings"

	"pipit/plugins/math/expr"
	"pipit/plugins/math/notation"
)

// longestShown is the most characters of an expression that a reply repeats. The result has all of an answer.
const longestShown = 600

func brief(text string) string {
	if runes := []rune(text); len(runes) > longestShown {
		return string(runes[:longestShown/6]) + "…"
	}
	return text
}

// phrase is a piece of a reply, to be read and to be heard.
type phrase struct{ text, spoken string }

// phrase fills in a reply. Its values are phrases, nodes, expressions and plain things.
func (p *problem) phrase(key string, values ...any) phrase {
	text, spoken := slices.Clone(values), slices.Clone(values)
	for i, value := range values {
		if e, ok := value.(*expr.Expr); ok {
			value = notation.Write(e)
		}
		switch value := value.(type) {
		case phrase:
			text[i], spoken[i] = value.text, value.spoken
		case *notation.Node:
			if text[i] = value.Text(); len(text[i].(string)) > longestShown {
				text[i], spoken[i] = brief(value.Text()), p.call.Say("long")
			} else {
				spoken[i] = value.Words()
			}
		}
	}
	return phrase{p.call.Say(key, text...), p.call.Say(key, spoken...)}
}

// say adds a sentence to the reply.
func (p *problem) say(key string, values ...any) {
	sentence := p.phrase(key, values...)
	p.reply = strings.TrimSpace(p.reply + " " + sentence.text)
	p.result.Spoken = strings.TrimSpace(p.result.Spoken + " " + sentence.spoken)
}

// show makes a node the result.
func (p *problem) show(answer *notation.Node) *notation.Node {
	p.result.Plain, p.result.Latex, p.result.Words = answer.Plain(), answer.Latex(), answer.Words()
	return answer
}

// answer makes a value the result, and words it with its decimals if it is a number.
func (p *problem) answer(value *expr.Expr) phrase {
	written := p.show(notation.Write(value))
	digits, exact := "", false
	if value.Op == expr.Number {
		digits, exact = decimal(value.Rat, shownDigits)
	} else if value.IsConstant() {
		digits = rounded(expr.Evaluate(value, nil))
	}
	if digits == "" {
		return p.phrase("exactly", written)
	}
	p.result.Decimal = digits
	decimals := notation.Decimal(digits)
	// "Root 66 is root 66" says nothing, and nobody who types decimals wants a fraction back.
	// Nor does anybody who shares 138 among 4 want 69/2.
	isShare := value.Op == expr.Number && value.Rat.Num().CmpAbs(value.Rat.Denom()) > 0 && isDivision(p.result.Read)
	unhelpful := len(p.result.Plain) > longestShown/6 || p.Operation == "evaluate" && (p.result.Plain == p.result.Read || p.written.HasDecimals() || isShare)
	switch {
	case value.IsInteger() && len(p.result.Plain) <= longestShown/6:
		return p.phrase("exactly", written)
	case exact && unhelpful:
		if p.written.HasDecimals() {
			p.show(decimals)
		}
		return p.phrase("exactly", decimals)
	case exact:
		return p.phrase("equally", written, decimals)
	case unhelpful:
		return p.phrase("about", decimals)
	}
	return p.phrase("nearly", written, decimals)
}

// isDivision is true of one whole number over another.
func isDivision(plain string) bool { return strings.Trim(plain, "0123456789") == "/" }

// decimalAnswer is answer for a number that nobody wants as a fraction.
func (p *problem) decimalAnswer(value *expr.Expr) phrase {
	said := p.answer(value)
	if value.Op != expr.Number {
		return said
	}
	digits, exact := decimal(value.Rat, measuredDigits)
	if exact {
		return p.phrase("exactly", notation.Decimal(digits))
	}
	return p.phrase("about", notation.Decimal(digits))
}
