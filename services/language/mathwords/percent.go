package mathwords

import "slices"

// surcharges rewrites "80 with 25% off" as 80 - 25%, and "80 plus 20% tip" as 80 + 20%.
// "A 20% tip on 80" is a share of it, and any other "with" joins a list.
func surcharges(tokens []Token) []Token {
	at := func(i int) Token {
		if i < 0 || i >= len(tokens) {
			return Token{}
		}
		return tokens[i]
	}
	for i := 0; i < len(tokens); i++ {
		off := tokens[i].Is("off") && (i+1 == len(tokens) || at(i+1).Is("+", "-", "all", "over", "with", "and", "from"))
		if !off && !tokens[i].Is("extra") {
			continue
		}
		joiner := i - 2
		if at(i - 1).Is("%") {
			joiner--
		}
		switch before := at(joiner); {
		case at(joiner+1).Kind != Number:
			continue
		case before.Is("with", "and") && off:
			tokens[joiner].Text = "-"
		case before.Is("with", "and"):
			tokens[joiner].Text = "+"
		case off && !before.Is("-"), !off && !before.Is("+") && !at(i+1).Is("to"):
			continue
		}
		tokens = slices.Delete(tokens, i, i+1)
	}
	for i := range tokens {
		if tokens[i].Is("with") {
			tokens[i].Text = "and"
		}
	}
	return tokens
}
