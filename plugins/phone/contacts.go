package phone

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"pipit/plugins/sdk"
	"pipit/services/platform/termux"
)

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

var (
	separators = regexp.MustCompile(`[\s\p{Z}\p{Pd}\p{Cf}()./]`)
	dialable   = regexp.MustCompile(`^\+?[0-9]{3,15}$`)
)

// normalNumber reduces a number to digits and +. The scripts expand it unquoted, and split it at commas.
func normalNumber(written string) (string, bool) {
	if strings.HasPrefix(written, "+") {
		written = strings.Replace(written, "(0)", "", 1) // dialled only from inside the country
	}
	number := separators.ReplaceAllString(written, "")
	return number, dialable.MatchString(number)
}

// findContact resolves the parameter "to".
func findContact(ctx context.Context, call *sdk.Call, said string) (contact, error) {
	if number, ok := normalNumber(said); ok {
		return contact{Number: number}, nil
	}
	listed, err := termux.Read[[]contact](ctx, "termux-contact-list")
	if err != nil {
		return contact{}, err
	}
	var contacts []contact
	for _, c := range listed {
		if number, ok := normalNumber(c.Number); ok {
			c.Number = number
		}
		if !slices.Contains(contacts, c) {
			contacts = append(contacts, c)
		}
	}
	found, err := pick(call, "to", said, contacts, func(c contact) []string { return []string{c.Name} })
	if err == nil && !dialable.MatchString(found.Number) {
		err = call.Fail("bad_number", found.Name, found.Number)
	}
	return found, err
}
