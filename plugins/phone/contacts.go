package phone

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/language/alike"
	"pipit/services/platform/termux"
)

// How long a message or a call waits to learn whether a remembered number still holds.
const recheckTimeout = 6 * time.Second

type contact struct {
	Name   string `json:"name,omitempty"`
	Number string `json:"number"`
	Keys   string `json:"keys,omitempty"` // dialled after the number, with their pauses: ",,214"
}

func (c contact) String() string {
	if c.Name == "" {
		return c.Number
	}
	if keys := strings.Trim(c.Keys, ",;"); keys != "" {
		return c.Name + " (" + c.Number + ", then " + keys + ")"
	}
	return c.Name + " (" + c.Number + ")"
}

// normal leaves a number that cannot be dialled as it is stored.
func (c contact) normal() contact {
	written, keys := splitExtension(c.Number)
	if number, ok := normalNumber(written); ok {
		c.Number, c.Keys = number, keys+c.Keys
	}
	return c
}

// titles are the ways of writing and of saying each one.
var titles = [][]string{
	{"dr", "doctor", "doc"}, {"mr", "mister"}, {"mrs", "missus"}, {"ms", "miz"}, {"prof", "professor"},
	{"rev", "revd", "reverend"}, {"sgt", "sergeant"}, {"capt", "captain"}, {"st", "saint"}, {"aunt", "auntie", "aunty"},
}

func (c contact) names() []string {
	names, words := alike.WithRelations(c.Name), alike.Words(c.Name)
	for _, same := range titles {
		at := slices.IndexFunc(words, func(word string) bool { return slices.Contains(same, word) })
		if at < 0 {
			continue
		}
		for _, title := range same {
			words[at] = title
			names = append(names, strings.Join(words, " "))
		}
	}
	return names
}

// is reports whether two listings reach the same person in the same way.
func (c contact) is(other contact) bool {
	return c.Name == other.Name && sameNumber(c.Number, other.Number) && c.Keys == other.Keys
}

func fetchContacts(ctx context.Context, _ []contact, _ func([]contact)) ([]contact, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	listed, err := termux.Read[[]contact](ctx, "termux-contact-list")
	var contacts []contact
	byName := map[string][]contact{} // each account on the phone lists its own copy
	for _, c := range listed {
		c = c.normal()
		if !slices.ContainsFunc(byName[c.Name], c.is) {
			contacts, byName[c.Name] = append(contacts, c), append(byName[c.Name], c)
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
	if number, ok := saidNumber(call.Language(), said); ok {
		return recipient{contact: contact{Number: number}}, nil
	}
	if sender, isMessage, err := findSender(call, said); isMessage {
		return sender, err
	}
	found, err := p.contacts.pick(ctx, call, "to", said)
	found = found.normal() // an earlier version kept extensions in the number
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
	if !slices.ContainsFunc(contacts, func(c contact) bool { return c.normal().is(to.contact) }) {
		return call.Fail("changed", to.Name)
	}
	return nil
}
