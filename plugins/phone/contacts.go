package phone

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/platform/alike"
	"pipit/services/platform/termux"
)

// How long a message or a call waits to learn whether a remembered number still holds.
const recheckTimeout = 6 * time.Second

type contact struct {
	Name   string `json:"name,omitempty"`
	Number string `json:"number"`
}

func (c contact) String() string {
	if c.Name == "" {
		return c.Number
	}
	return c.Name + " (" + c.Number + ")"
}

var relations = [][]string{
	{"mom", "mum", "mother", "mommy", "mummy", "mama", "mam"}, {"dad", "father", "daddy", "papa"},
	{"grandma", "grandmother", "granny", "gran", "nana"}, {"grandpa", "grandfather", "grandad", "granddad"},
}

func (c contact) names() []string {
	plain := strings.Join(alike.Words(c.Name), " ")
	for _, same := range relations {
		if slices.Contains(same, plain) {
			return append([]string{c.Name}, same...)
		}
	}
	return []string{c.Name}
}

var (
	separators = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\s\p{Z}\p{Pd}\p{Cf}()./]`) })
	digitWords = []string{"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "oh"}
)

// normalNumber reduces a number to digits and +. The scripts expand it unquoted, and split it at commas.
func normalNumber(written string) (string, bool) {
	if strings.HasPrefix(written, "+") {
		written = strings.Replace(written, "(0)", "", 1) // dialled only from inside the country
	}
	number := separators().ReplaceAllString(written, "")
	digits := strings.TrimPrefix(number, "+")
	return number, len(digits) >= 3 && len(digits) <= 15 && strings.Trim(digits, "0123456789") == ""
}

// saidNumber also reads "five five five oh one double four".
func saidNumber(said string) (string, bool) {
	var written strings.Builder
	times := 1
	for word := range strings.FieldsSeq(strings.ToLower(said)) {
		switch digit := slices.Index(digitWords, word); {
		case digit >= 0:
			written.WriteString(strings.Repeat(string(rune('0'+digit%10)), times))
			times = 1
		case word == "double" && times == 1:
			times = 2
		case word == "plus":
			written.WriteString("+")
		default:
			written.WriteString(word)
		}
	}
	return normalNumber(written.String())
}

// sameNumber allows for a country code on one and a trunk zero on the other.
func sameNumber(a, b string) bool {
	a, b = strings.TrimLeft(a, "+0"), strings.TrimLeft(b, "+0")
	return a == b || min(len(a), len(b)) >= 7 && (strings.HasSuffix(a, b) || strings.HasSuffix(b, a))
}

func fetchContacts(ctx context.Context, _ []contact, _ func([]contact)) ([]contact, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	listed, err := termux.Read[[]contact](ctx, "termux-contact-list")
	var contacts []contact
	numbers := map[string][]string{} // each account on the phone lists its own copy
	for _, c := range listed {
		if number, ok := normalNumber(c.Number); ok {
			c.Number = number
		}
		if !slices.ContainsFunc(numbers[c.Name], func(number string) bool { return sameNumber(number, c.Number) }) {
			contacts, numbers[c.Name] = append(contacts, c), append(numbers[c.Name], c.Number)
		}
	}
	return contacts, err
}

// recipient is who a message or a call is for.
type recipient struct {
	contact
	Listed bool `json:"listed,omitempty"`   // it came from the contacts
	Answer int  `json:"reply_to,omitempty"` // the ID of the message whose sender it is
}

// findRecipient resolves the parameter "to".
func (p *phone) findRecipient(ctx context.Context, call *sdk.Call, said string) (recipient, error) {
	if number, ok := saidNumber(said); ok {
		return recipient{contact: contact{Number: number}}, nil
	}
	if sender, isMessage, err := findSender(call, said); isMessage {
		return sender, err
	}
	found, err := p.contacts.pick(ctx, call, "to", said)
	if _, ok := normalNumber(found.Number); err == nil && !ok {
		err = call.Fail("bad_number", found.Name, found.Number)
	} else if errors.As(err, new(unknownName)) && strings.Contains(said, " and ") {
		err = &sdk.Question{Param: "to", Text: call.Say("several")}
	}
	return recipient{contact: found, Listed: true}, err
}

// recheck refuses a remembered number that has since changed. The fetch that
// tells began with the read-back, so it has mostly ended by the time of the yes.
func (p *phone) recheck(ctx context.Context, call *sdk.Call, to recipient) error {
	if !to.Listed {
		return nil
	}
	if !p.contacts.current(call.DataFolder()).fresh() {
		p.contacts.refresh(call.DataFolder())
	}
	ctx, cancel := context.WithTimeout(ctx, recheckTimeout)
	defer cancel()
	// Failing a new listing, the user has confirmed this very number.
	contacts, _ := p.contacts.await(ctx, func([]contact) bool { return false })
	if !slices.ContainsFunc(contacts, func(c contact) bool { return c.Name == to.Name && sameNumber(c.Number, to.Number) }) {
		return call.Fail("changed", to.Name)
	}
	return nil
}
