package notation

import (
	"slices"
	"strings"
)

// Latex is for typesetting, in the commands that KaTeX knows.
func (n *Node) Latex() string {
	switch n.kind {
	case numeral:
		if strings.Contains(n.text, "e") {
			return "{" + Decimal(n.text).Latex() + "}"
		}
	case name:
		if n.text == "inf" {
			return `\infty`
		} else if len(n.text) > 1 {
			return `\` + n.text
		}
	case sum:
		return terms(n, " + ", " - ", latexWithin)
	case negation:
		return "-" + latexWithin(n.args[0], multiplied)
	case product:
		return latexProduct(n)
	case quotient:
		return `\frac{` + n.args[0].Latex() + "}{" + n.args[1].Latex() + "}"
	case power:
		return latexPower(n.args[0], n.args[1])
	case postfix:
		return latexWithin(n.args[0], atomic) + map[string]string{"%": `\%`, "°": `^\circ`, "!": "!"}[n.text]
	case infix:
		return latexWithin(n.args[0], multiplied) + `\text{ ` + n.text + ` }` + latexWithin(n.args[1], raised)
	case call:
		return latexCall(n, "")
	}
	return n.text
}

func latexWithin(n *Node, least int) string {
	if n.binding() < least {
		return latexBetween("(", n.Latex(), ")")
	}
	return n.Latex()
}

// latexBetween makes the brackets grow only where what is inside is tall.
func latexBetween(open, inside, shut string) string {
	if strings.ContainsAny(inside, "^|") || strings.Contains(inside, `\frac`) || strings.Contains(inside, `\sqrt`) || open != "(" {
		return `\left` + open + inside + `\right` + shut
	}
	return open + inside + shut
}

func latexProduct(n *Node) string {
	var b strings.Builder
	for i, arg := range n.args {
		least := multiplied
		switch first := leading(arg); {
		case i == 0 && arg.kind == negation:
			least = signed
		case i == 0:
		case first.kind == numeral || first.kind == quotient || first.kind == product:
			b.WriteString(` \cdot `)
		default:
			b.WriteString(" ")
		}
		b.WriteString(latexWithin(arg, least))
	}
	return b.String()
}

func latexPower(base, exponent *Node) string {
	var raise string
	switch {
	case exponent.kind == quotient && exponent.args[0].is(numeral, "1") && exponent.args[1].kind == numeral:
		return `\sqrt[` + exponent.args[1].text + "]{" + base.Latex() + "}"
	case exponent.kind == quotient && exponent.args[1].binding() == atomic:
		raise = "^{" + latexWithin(exponent.args[0], signed) + "/" + exponent.args[1].Latex() + "}"
	case base.kind == call && exponent.kind == numeral && isTrigonometric(base.text):
		return latexCall(base, "^{"+exponent.Latex()+"}")
	default:
		raise = "^{" + exponent.Latex() + "}"
	}
	if base.kind == call && base.text != "abs" {
		return latexBetween("(", base.Latex(), ")") + raise
	}
	return latexWithin(base, atomic) + raise
}

func latexCall(n *Node, raise string) string {
	args := make([]string, len(n.args))
	for i, arg := range n.args {
		args[i] = arg.Latex()
	}
	inside := strings.Join(args, ", ")
	command := `\operatorname{` + n.text + "}"
	switch n.text {
	case "sqrt":
		return `\sqrt{` + inside + "}"
	case "root":
		return `\sqrt[{` + args[1] + "}]{" + args[0] + "}"
	case "abs":
		return latexBetween("|", inside, "|")
	case "floor", "ceil":
		return latexBetween(`\l`+n.text+" ", inside, `\r`+n.text)
	case "binomial":
		return `\binom{` + args[0] + "}{" + args[1] + "}"
	case "log":
		command, inside = `\log_{`+args[1]+"}", args[0]
	case "asin", "acos", "atan":
		command = `\arc` + n.text[1:]
	case "acot", "asec", "acsc":
		command = `\operatorname{arc` + n.text[1:] + "}"
	case "ln":
		if command = `\ln`; n.args[0].is(call, "abs") {
			return command + inside
		}
	}
	if slices.Contains(circular, n.text) || slices.Contains(hyperbolic[:4], n.text) {
		command = `\` + n.text
	}
	return command + raise + latexBetween("(", inside, ")")
}
