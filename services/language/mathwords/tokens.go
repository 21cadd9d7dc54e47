// Package mathwords turns mathematics, as it is typed ("2x² + sin x") and as it is
// spoken ("two x squared plus sine of x"), into tokens, and tells it from other talk.
package mathwords

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// MaxLength is the longest text, in bytes, that is read.
const MaxLength = 8000

// Kind is what a token is.
type Kind uint8

// The kinds of token. maths.txt lists the texts of the last three.
const (
	Number   Kind = iota + 1 // "12", "0.5", "6e23" or "3/4"
	Name                     // a letter, a Greek letter's name, "pi" or "inf"
	Symbol                   // an operator, a bracket or a joining word
	Function                 // of one argument; "root" is followed by its index, as "base" and a Number
	List                     // a function of several arguments
)

// Token is one unit of an expression.
type Token struct {
	Kind   Kind
	Text   string
	Spaced bool // a space came before it
}

// Is tells whether the token is one of these symbols.
func (t Token) Is(symbols ...string) bool {
	for _, symbol := range symbols {
		if t.Kind == Symbol && t.Text == symbol {
			return true
		}
	}
	return false
}

// UnknownError names a word or sign that is not mathematics.
type UnknownError struct{ Text string }

func (e *UnknownError) Error() string { return fmt.Sprintf("I don't know what %q means here", e.Text) }

// ErrTooLong refuses a text of more than MaxLength.
var ErrTooLong = fmt.Errorf("it is longer than %d characters", MaxLength)

type scanner struct {
	*Reader
	pieces []piece
	words  []string // the pieces in lower case
	tokens []Token
}

// TokenizeSum reads all of the text, or says what stopped it.
func (m *Reader) TokenizeSum(text string) ([]Token, error) {
	if len(text) > MaxLength {
		return nil, ErrTooLong
	}
	s := scanner{Reader: m, pieces: m.unhyphenate(m.cut(text))}
	s.words, s.tokens = make([]string, len(s.pieces)), make([]Token, 0, len(s.pieces))
	for i, piece := range s.pieces {
		s.words[i] = strings.ToLower(piece.text)
	}
	for at := 0; at < len(s.pieces); {
		first := len(s.tokens)
		used := s.read(at)
		if used == 0 {
			return nil, &UnknownError{s.pieces[at].text}
		}
		if first < len(s.tokens) {
			s.tokens[first].Spaced = s.pieces[at].spaced
		}
		at += used
	}
	crossesToTimes(s.tokens)
	return surcharges(s.tokens), nil
}

// UnreadInSum names the first word that is not mathematics, if there is one.
func (m *Reader) UnreadInSum(text string) string {
	_, err := m.TokenizeSum(text)
	if unknown, ok := errors.AsType[*UnknownError](err); ok {
		return unknown.Text
	}
	return ""
}

// unhyphenate drops the hyphens of "twenty-one" and "two-thirds".
func (m *Reader) unhyphenate(pieces []piece) []piece {
	kept := make([]piece, 0, len(pieces))
	for i, p := range pieces {
		if p.text == "-" && !p.spaced && i+1 < len(pieces) && pieces[i-1].isWord() && pieces[i+1].isWord() {
			pair := []string{strings.ToLower(pieces[i-1].text), strings.ToLower(pieces[i+1].text)}
			_, isOrdinal := m.numbers.ReadOrdinal(pair)
			if _, isNumber := m.numbers.ReadNumber(pair); isNumber || isOrdinal {
				continue
			}
		}
		kept = append(kept, p)
	}
	return kept
}

// role is that of the word at a piece, which may be past the end.
func (s *scanner) role(at int) string {
	if at >= len(s.words) {
		return ""
	}
	return s.roles()[s.words[at]]
}

func (s *scanner) emit(kind Kind, text string) {
	s.tokens = append(s.tokens, Token{Kind: kind, Text: text})
}

// read emits what begins at a piece, and returns how many pieces that took.
func (s *scanner) read(at int) int {
	if p := s.pieces[at]; !p.isWord() && !p.isNumeral() {
		return s.readSign(p.text)
	}
	if value, used := s.ordinal(at); used > 0 {
		switch next := s.role(at + used); {
		case next == "root":
			s.emit(Function, "root")
			s.emit(Symbol, "base")
			s.emit(Number, strconv.Itoa(value))
			return used + 1
		case len(s.tokens) > 0 && s.tokens[len(s.tokens)-1].Is("raised"):
			s.emit(Number, strconv.Itoa(value))
			if next == "power" {
				used++
			}
			return used
		}
	}
	if text, used := s.number(at); used > 0 {
		s.emit(Number, text)
		return used
	}
	if s.role(at) == "article" && at+1 < len(s.pieces) && s.pieces[at+1].spaced {
		if _, used := s.number(at + 1); used > 0 { // "a 20% tip"
			return 1
		}
	}
	if used := s.readPhrase(at); used > 0 {
		return used
	}
	return s.readLetters(at)
}

func (s *scanner) readSign(sign string) int {
	switch {
	case sign == "√":
		s.emit(Function, "sqrt")
	case sign == "∛":
		s.emit(Function, "cbrt")
	case sign == "_":
		s.emit(Symbol, "base")
	case strings.Contains("+-*/^()|,!%°=", sign):
		s.emit(Symbol, sign)
	default:
		return 0
	}
	return 1
}

func (s *scanner) readPhrase(at int) int {
	longest := 1
	for longest < longestPhrase && at+longest < len(s.pieces) && s.pieces[at+longest].isWord() {
		longest++
	}
	for used := longest; used > 0; used-- {
		phrase := strings.Join(s.words[at:at+used], " ")
		tokens, ok := s.phrases()[phrase]
		switch role := s.roles()[phrase]; {
		case !ok:
			continue
		case role == "letters" && s.amongSigns(at):
			return 0 // the letters of "ax+by"
		case role == "sign" && at+1 < len(s.pieces) && s.words[at+1] == "(":
			s.emit(Function, "sgn") // typed; when spoken it is a recogniser's "sine"
		case role == "power" && at+1 == len(s.pieces): // "to the x power"
		default:
			s.tokens = append(s.tokens, tokens...)
		}
		return used
	}
	return 0
}

// amongSigns tells whether an operator or bracket touches the piece.
func (s *scanner) amongSigns(at int) bool {
	isSign := func(i int) bool { return strings.Contains("+-*/^()|", s.words[i]) }
	return !s.pieces[at].spaced && isSign(at-1) || at+1 < len(s.pieces) && !s.pieces[at+1].spaced && isSign(at+1)
}

// readLetters parts a run such as "xsinx" or "ax" into functions and letters.
// Away from signs it must hold an x, or any short word would be a product.
func (s *scanner) readLetters(at int) int {
	word, typed := s.words[at], s.pieces[at].text
	amongSigns := s.amongSigns(at)
	if len(word) > 1 && !amongSigns && !strings.Contains(word, "x") {
		return 0
	}
	loose := 0
	for i := 0; i < len(word); {
		if token, length := s.nameAt(word[i:]); length > 0 {
			s.tokens = append(s.tokens, token)
			i, loose = i+length, 0
			continue
		}
		letter := word[i : i+1]
		loose++
		if len(word) > 1 && (loose > 3 || strings.Contains("ijlo", letter) || !amongSigns && !strings.Contains("abcdekmnxyz", letter)) {
			return 0
		}
		if typed[i] != word[i] && letter != "e" && s.hasLetter(letter) {
			letter = typed[i : i+1] // R and r are two things only where both appear
		}
		s.emit(Name, letter)
		i++
	}
	// An unknown function, such as foo(x), is not a product.
	if loose > 2 && at+1 < len(s.pieces) && s.words[at+1] == "(" {
		return 0
	}
	return 1
}

func (s *scanner) hasLetter(letter string) bool {
	for _, p := range s.pieces {
		if len(p.text) <= 3 && strings.Contains(p.text, letter) && s.phrases()[p.text] == nil {
			return true
		}
	}
	return false
}

// nameAt finds the longest function or constant that the letters begin with.
func (s *scanner) nameAt(letters string) (Token, int) {
	for length := min(len(letters), 7); length > 1; length-- {
		tokens := s.phrases()[letters[:length]]
		if len(tokens) == 1 && (tokens[0].Kind == Function && (length > 2 || tokens[0].Text == "ln") || tokens[0].Kind == Name && tokens[0].Text == letters[:length]) {
			return tokens[0], length
		}
	}
	return Token{}, 0
}

// crossesToTimes reads the x of "7 x 7" as a multiplication, unless x is also a variable.
func crossesToTimes(tokens []Token) {
	var crosses []int
	for i, token := range tokens {
		if token.Kind != Name || token.Text != "x" {
			continue
		}
		if i == 0 || i+1 == len(tokens) {
			return
		}
		before, after := tokens[i-1], tokens[i+1]
		signed := after.Is("-") && after.Spaced && i+2 < len(tokens) && !tokens[i+2].Spaced
		follows := after.Kind == Number || token.Spaced && after.Spaced && (after.Is("(") || signed)
		if before.Kind != Number && !before.Is(")", "%", "!") || !follows {
			return
		}
		crosses = append(crosses, i)
	}
	for _, i := range crosses {
		tokens[i].Kind, tokens[i].Text = Symbol, "*"
	}
}
