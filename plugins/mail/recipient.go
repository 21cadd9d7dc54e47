package mail

import (
	netmail "net/mail"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"

	"pipit/plugins/sdk"
)

const maxChoices = 4

// bareName makes "ann" of "my ann's".
func bareName(call *sdk.Call, said string) string {
	if first, rest, ok := strings.Cut(said, " "); ok && call.IsOneOf(first, "small_words") {
		said = rest
	}
	return strings.TrimSuffix(strings.TrimSuffix(said, "'s"), "’s")
}

// addressOf gives the address that was typed, spelled out ("ann at example dot org") or named in the contacts; else "".
func (a *account) addressOf(call *sdk.Call, said string) string {
	for name, address := range a.Contacts {
		if strings.EqualFold(name, said) || strings.EqualFold(name, bareName(call, said)) {
			return checked(address)
		}
	}
	if address := checked(said); address != "" {
		return address
	}
	spelled := " " + strings.ToLower(said) + " "
	for pair := range strings.SplitSeq(call.Say("spelling"), "|") {
		word, sign, _ := strings.Cut(pair, "=")
		spelled = strings.ReplaceAll(spelled, " "+word+" ", " "+sign+" ")
	}
	return checked(strings.TrimSuffix(strings.ReplaceAll(spelled, " ", ""), "."))
}

// checked gives one bare address that needs no quoting and hides nothing, or "".
func checked(text string) string {
	parsed, err := netmail.ParseAddress(text)
	if err != nil || len(parsed.Address) > 254 || strings.ContainsAny(parsed.Address, ` "<>,;:\()[]`) || short(parsed.Address) != parsed.Address {
		return ""
	}
	if _, domain, _ := strings.Cut(parsed.Address, "@"); !strings.Contains(domain, ".") && domain != "localhost" || strings.Contains(domain, "@") {
		return ""
	}
	return parsed.Address
}

// correspondents finds the addresses that go by a name. Those that the user has
// written to come alone if there are any, because anyone can send mail under any name.
func (m *mailbox) correspondents(name string) ([]string, error) {
	if sent := m.sentFolder(); sent != "" && m.open(sent) == nil {
		if addresses, err := m.named(name, "To", func(e *imap.Envelope) []imap.Address { return e.To }); err != nil || len(addresses) > 0 {
			return addresses, err
		}
	}
	if err := m.open(m.Mailbox); err != nil {
		return nil, err
	}
	return m.named(name, "From", func(e *imap.Envelope) []imap.Address { return e.From })
}

func (m *mailbox) named(name, header string, field func(*imap.Envelope) []imap.Address) (addresses []string, err error) {
	ids, err := m.search(imap.SearchCriteria{Header: naming(header, name)})
	if err != nil {
		return nil, err
	}
	letters, err := m.headers(ids[:min(len(ids), examined)]...)
	for _, l := range letters {
		for _, candidate := range field(l.envelope) {
			if address := strings.ToLower(checked(candidate.Addr())); address != "" && isCalled(candidate, name) && !slices.Contains(addresses, address) {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses, err
}

// theOne asks, unless there is exactly one address.
func theOne(call *sdk.Call, name string, addresses []string) (string, error) {
	switch len(addresses) {
	case 0:
		return "", &sdk.Question{Param: "to", Text: call.Say("unknown", name)}
	case 1:
		return addresses[0], nil
	}
	addresses = addresses[:min(len(addresses), maxChoices)]
	return "", &sdk.Question{Param: "to", Text: call.Say("which", call.Language().List(addresses, call.Say("or"))), Choices: addresses}
}
