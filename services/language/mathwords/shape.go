package mathwords

// IsExpression tells whether all of the text reads as mathematics. A lone number or letter does.
// It looks at the order of the tokens only, so the parser may still find fault.
func (m *Reader) IsExpression(text string) bool {
	wellFormed, _ := m.shape(text)
	return wellFormed
}

// IsCalculation is IsExpression for a text that also has something to work out:
// "six times seven" and "sin x", but not "seven", "5m" or "nine to five".
func (m *Reader) IsCalculation(text string) bool {
	wellFormed, operates := m.shape(text)
	return wellFormed && operates
}

func (m *Reader) shape(text string) (wellFormed, operates bool) {
	tokens, err := m.TokenizeSum(text)
	if err != nil {
		return false, false
	}
	var previous Token
	complete, listing, applying := false, false, false // complete: an operand has just ended
	for i, token := range tokens {
		switch {
		case token.Kind == Number:
			if previous.Kind == Number && !applying {
				return false, false
			}
			complete = true
		case token.Kind == Name:
			complete, applying = true, false
		case token.Kind == Function || token.Kind == List:
			complete, applying, operates, listing = false, true, true, listing || token.Kind == List
		case token.Is("(", "quantity", "inverse"):
			complete = false
		case token.Is("|"):
			operates = true
		case token.Is("+", "-"):
			complete, operates = false, operates || complete
		case applying && token.Is("of", "base", "^", "raised"):
			complete = false
		case token.Is("extra"):
			return false, false
		case !complete && (i == 0 || !token.Is("and") || !previous.Is(",")):
			return false, false
		case token.Is(")", "%", "°", "all"):
		case token.Is("!"):
			operates = true
		case token.Is("and", "from", "to", ",") && !listing && !applying:
			return false, false
		default:
			complete, operates = false, true
		}
		previous = token
	}
	return complete, operates
}
