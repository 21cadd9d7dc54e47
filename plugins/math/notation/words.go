package notation

import (
	"cmp"
	"embed"
	"strings"

	"pipit/services/language/lexicon"
)

//go:embed en.txt
var files embed.FS

var english = lexicon.NewTable(files, "en.txt")

// spokenName is the name itself where it has no other.
func spokenName(name string) string { return cmp.Or(strings.Join(english.Ways(name), ""), name) }

func spaced(name string) string { return " " + spokenName(name) + " " }

// Words is for saying aloud. A group is "the quantity", up to a comma; a group within one has spoken brackets.
func (n *Node) Words() string { return strings.TrimSuffix(speech{}.of(n), ",") }

type speech struct{ grouped bool }

func (s speech) group(n *Node) string {
	if s.grouped {
		return english.Say("bracketed", s.of(n))
	}
	return english.Say("grouped", speech{grouped: true}.of(n))
}

func (s speech) within(n *Node, least int) string {
	if n.binding() < least {
		return s.group(n)
	}
	return s.of(n)
}

func isSimple(n *Node) bool { return n.kind == name || n.kind == numeral }

// isShortPower is x² or x³.
func isShortPower(n *Node) bool {
	return n.kind == power && n.args[0].kind == name && n.args[1].is(numeral, "2", "3")
}

// isBreath tells whether a listener takes it as one thing: "2 x squared".
func isBreath(n *Node) bool {
	if n.kind == product && len(n.args) == 2 && n.args[0].kind == numeral {
		n = n.args[1]
		return n.kind == name || isShortPower(n)
	}
	return isSimple(n) || isShortPower(n)
}

// breath groups what would not be heard as one thing.
func (s speech) breath(n *Node) string {
	if isBreath(n) {
		return s.of(n)
	}
	return s.group(n)
}

func (s speech) of(n *Node) string {
	switch n.kind {
	case sum:
		return terms(n, spaced("+"), spaced("-"), s.within)
	case negation:
		return spokenName("-") + " " + s.within(n.args[0], multiplied)
	case product:
		said := []string{s.within(n.args[0], multiplied)}
		for i, arg := range n.args[1:] {
			if i > 0 || n.args[0].kind != numeral || leading(arg).kind != name {
				said = append(said, spokenName("*"))
			}
			said = append(said, s.within(arg, raised))
		}
		return strings.Join(said, " ")
	case quotient:
		if bottom := n.args[1]; bottom.binding() >= raised {
			return s.within(n.args[0], multiplied) + spaced("/") + s.of(bottom)
		}
		return s.within(n.args[0], multiplied) + spaced("/") + s.breath(n.args[1])
	case power:
		return s.power(n.args[0], n.args[1])
	case postfix:
		return s.base(n.args[0]) + " " + spokenName(n.text)
	case infix:
		return s.within(n.args[0], multiplied) + " " + n.text + " " + s.breath(n.args[1])
	case call:
		return s.call(n, "")
	}
	return spokenName(n.text)
}

func (s speech) base(n *Node) string {
	if isSimple(n) {
		return s.of(n)
	}
	return s.group(n)
}

func (s speech) power(base, exponent *Node) string {
	if exponent.is(numeral, "2", "3") {
		said := " " + spokenName("^"+exponent.text)
		if base.kind == call && isTrigonometric(base.text) {
			return s.call(base, said)
		}
		return s.base(base) + said
	}
	said, unsigned := s.base(base)+spaced("^"), exponent
	if exponent.kind == negation {
		unsigned = exponent.args[0]
	}
	if isSimple(unsigned) || base.is(name, "e") && isBreath(unsigned) {
		return said + s.of(exponent)
	}
	return said + s.group(exponent)
}

func (s speech) call(n *Node, raise string) string {
	function := spokenName(n.text)
	switch {
	case n.text == "log":
		function = english.Say("log to a base", s.base(n.args[1]))
	case n.text == "root":
		return s.power(n.args[0], join(quotient, named(numeral, "1"), n.args[1]))
	case n.text == "binomial":
		return s.base(n.args[0]) + spaced("binomial") + s.base(n.args[1])
	case len(n.args) > 1:
		return function + spaced("of") + each(n.args, s.breath, spaced("and"))
	}
	argument := n.args[0]
	switch {
	case argument.any(func(part *Node) bool { return part.is(name, "pi") }) && isTrigonometric(n.text):
		return function + raise + spaced("of") + s.group(argument)
	case argument.is(call, "abs") || argument.is(postfix, "°"):
		return function + raise + spaced("of") + s.of(argument)
	}
	return function + raise + spaced("of") + s.breath(argument)
}
