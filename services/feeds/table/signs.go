package table

import (
	"fmt"
	"slices"
	"strings"

	"pipit/services/feeds/clean"
)

// side is what a statement's mark says of an amount.
type side int

const (
	unmarked side = iota
	credit
	debit
)

type marks struct{ credit, debit []string }

var (
	plainMarks = marks{[]string{"CR"}, []string{"DR"}}
	// Anywhere but in a column of money, these are degrees, decibels, days or hours.
	moneyMarks = marks{
		[]string{"CR", "C", "H", "CREDIT", "CRDT", "HABEN", "BIJ"},
		[]string{"DR", "D", "S", "DB", "OD", "DEBIT", "DBIT", "SOLL", "AF"},
	}
)

func (m marks) sideOf(word string) side {
	word = strings.ToUpper(strings.Trim(word, " .()"))
	if slices.Contains(m.credit, word) {
		return credit
	} else if slices.Contains(m.debit, word) {
		return debit
	}
	return unmarked
}

// cutMark takes the mark off "85.00 DR" or "DR 85.00".
func cutMark(cell string, known marks) (amount string, _ side) {
	if cell == "" || isDigit(cell[0]) && isDigit(cell[len(cell)-1]) {
		return cell, unmarked
	}
	letters := func(r rune) bool { return r >= 'A' && r <= 'Z' || r >= 'a' && r <= 'z' }
	amount = strings.TrimSuffix(strings.TrimRightFunc(strings.TrimRight(cell, ".)"), letters), "(")
	if s := known.sideOf(cell[len(amount):]); s != unmarked {
		return strings.TrimSpace(amount), s
	}
	amount = strings.TrimLeftFunc(cell, letters)
	if s := known.sideOf(cell[:len(cell)-len(amount)]); s != unmarked && !strings.HasPrefix(amount, "$") { // C$ is a currency
		return strings.TrimSpace(amount), s
	}
	return cell, unmarked
}

// signs is how a column says which of its amounts are negative, if not with a minus.
type signs struct {
	marks
	column   int  // of marks, beside the amounts
	negative side // debit, unless the user has said that credits are
	settled  bool // the sign of a credit is known
}

func (l layout) findSigns(data []sorted, column int, texts []int) signs {
	s := signs{column: none, negative: debit}
	if hasWord(l.name(column), balanceWords, amountWords) {
		s.marks, s.column = moneyMarks, l.findSignColumn(data, column, texts)
	}
	for _, r := range data {
		// "5 Cr" alone may be five crore.
		if _, mark := cutMark(r.cell(column), plainMarks); s.credit == nil && (mark == debit || strings.HasSuffix(r.cell(column), "CR")) {
			s.marks = plainMarks
		}
	}
	return s
}

// findSignColumn gives the column of marks that belongs to a column of money. A statement's only one is its amount's.
func (l layout) findSignColumn(data []sorted, money int, texts []int) int {
	candidates := keep(texts, func(column int) bool {
		marked := 0
		for _, r := range data {
			if moneyMarks.sideOf(r.cell(column)) != unmarked {
				marked++
			} else if r.cell(column) != "" {
				marked -= 4
			}
		}
		return marked > 0
	})
	isNegative := func(r sorted) bool { return strings.Contains(r.cell(money), "-") }
	isAmount := func(column int) bool { return hasWord(l.name(column), amountWords) }
	switch {
	case len(candidates) == 0 || slices.ContainsFunc(data, isNegative):
		return none
	case isAmount(money):
		if slices.Contains(candidates, money+1) {
			return money + 1
		}
		if hasWord(l.name(candidates[0]), balanceWords) {
			return none
		}
		return candidates[0]
	case !slices.Contains(candidates, money+1):
		return none
	case len(candidates) > 1 || hasWord(l.name(money+1), balanceWords):
		return money + 1
	case len(keep(l.columns(), isAmount)) > 0 || hasWord(l.name(money+1), []string{"type", "transaction"}):
		return none
	}
	return money + 1
}

func (s signs) split(r row, column int) (amount string, mark side) {
	if s.credit == nil {
		return r.cell(column), unmarked
	}
	if amount, mark = cutMark(r.cell(column), s.marks); mark == unmarked && s.column != none {
		mark = s.sideOf(r.cell(s.column))
	}
	return amount, mark
}

// signed gives a cell with a minus in place of its mark.
func (s signs) signed(r row, column int) (amount string, mark side) {
	amount, mark = s.split(r, column)
	if mark == s.negative && amount != "" && !strings.ContainsAny(amount, "-(\u2212") {
		amount = "-" + amount
	}
	return amount, mark
}

const creditAdvice = "say --credit negative if a credit lessens what is owed, as on a card's statement, or --credit positive"

// settle refuses credits among amounts without a mark, which may be their opposites or their like.
func (s *signs) settle(data []sorted, column int, option string) error {
	var lines [debit + 1]int // one on which each side was seen
	for _, r := range data {
		amount, mark := s.split(r.row, column)
		if value, err := clean.Number(amount, clean.Point); value != 0 || err != nil && kindOf(amount) == number {
			lines[mark] = r.line
		}
	}
	s.settled = option != "" || lines[debit] > 0 || lines[unmarked] == 0
	if option == "negative" {
		s.negative = credit
	}
	if !s.settled && lines[credit] > 0 {
		return fmt.Errorf("line %d is marked as a credit, and line %d has no mark: %s", lines[credit], lines[unmarked], creditAdvice)
	}
	return nil
}
