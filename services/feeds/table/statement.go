package table

import (
	"math"
	"slices"

	"pipit/services/feeds/clean"
)

// statement is the columns of money in a table whose rows may be an account's payments.
type statement struct {
	balance int
	signs   signs // the balance's
	amounts []int
	// Its rows are payments: they have an amount and a balance, or one of those and a description.
	sure bool
}

func (l *layout) findStatement(data []sorted, numbers, texts []int) statement {
	s := statement{balance: none}
	for _, column := range numbers {
		if name := l.name(column); hasWord(name, balanceWords) {
			s.balance, s.signs = column, l.findSigns(data, column, texts)
		} else if hasWord(name, amountWords, flowWords) {
			s.amounts = append(s.amounts, column)
		}
	}
	described := slices.ContainsFunc(texts, func(column int) bool { return hasWord(l.name(column), descriptionWords) })
	hasBalance, hasAmount := s.balance != none, len(s.amounts) > 0
	s.sure = hasBalance && hasAmount || described && (hasBalance || hasAmount)
	if at := slices.IndexFunc(numbers, func(column int) bool { return isOneOf(l.name(column), []string{"value"}) }); at != none && hasBalance {
		s.amounts = append(s.amounts, numbers[at]) // as some banks call the amount
	}
	return s
}

// payment is a row's money.
type payment struct {
	balance float64 // NaN if it has none
	amount  float64 // without its sign
}

func (s statement) paymentOf(r row, decimal string) payment {
	p := payment{balance: math.NaN()}
	if s.balance == none {
		return p
	}
	text, _ := s.signs.signed(r, s.balance)
	if balance, err := clean.Number(text, decimal); err == nil {
		p.balance = balance
	}
	for _, column := range s.amounts {
		text, _ := cutMark(r.cell(column), moneyMarks)
		if amount, _ := clean.Number(text, decimal); p.amount == 0 {
			p.amount = math.Abs(amount)
		}
	}
	return p
}

// follows reports whether the payment explains the change from an earlier one's balance.
func (p payment) follows(earlier payment) bool {
	const halfCent = 0.005
	return p.amount != 0 && math.Abs(math.Abs(p.balance-earlier.balance)-p.amount) < halfCent
}
