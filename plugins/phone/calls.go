package phone

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"pipit/plugins/internal/kept"
	"pipit/plugins/sdk"
	"pipit/services/platform/plaintext"
	"pipit/services/platform/termux"
	"pipit/services/platform/wallclock"
)

const mostCallsSaid = 5

type callLogParams struct {
	Kind string `json:"kind,omitempty" choices:"missed incoming outgoing"`
	With string `json:"with,omitempty" slot:"contact"`
	When string `json:"when,omitempty" slot:"when"`
	Last bool   `json:"last,omitempty" jsonschema:"only the latest"`
}

type callLogQuery struct {
	callLogParams
	Person contact `json:"person"`
}

type loggedCall struct {
	Name   string `json:"name"`
	Number string `json:"phone_number"`
	Type   string `json:"type"`
	Date   string `json:"date"`
}

func (c loggedCall) party() contact {
	if c.Name == "UNKNOWN_CALLER" {
		c.Name = ""
	}
	return contact{Name: plaintext.Line(c.Name), Number: c.Number}.normal()
}

func (c loggedCall) at(zone *time.Location) time.Time {
	at, _ := time.ParseInLocation(time.DateTime, c.Date, zone)
	return at
}

// callTypes gives the log's types for each kind. A call that went to voicemail has a MISSED entry too.
var callTypes = map[string][]string{
	"missed": {"MISSED"}, "incoming": {"INCOMING", "MISSED", "REJECTED"}, "outgoing": {"OUTGOING"},
	"": {"INCOMING", "MISSED", "REJECTED", "OUTGOING"},
}

func (p *phone) resolveCallLog(ctx context.Context, call *sdk.Call, params callLogParams) (callLogQuery, string, error) {
	query := callLogQuery{callLogParams: params}
	err := termux.Need("termux-call-log")
	if number, ok := saidNumber(call.Language(), params.With); ok {
		query.Person.Number = number
	} else if err == nil && params.With != "" {
		query.Person, err = p.contacts.pick(ctx, call, "with", params.With)
	}
	return query, "", err
}

func (q callLogQuery) wants(c loggedCall) bool {
	party := c.party()
	isPerson := q.Person.Name != "" && q.Person.Name == party.Name || sameNumber(party.Number, q.Person.Number)
	return slices.Contains(callTypes[q.Kind], c.Type) && (q.With == "" || isPerson)
}

// The log does not tell which calls the user has seen, so without a day it is read for the last 24 hours.
func readCalls(ctx context.Context, call *sdk.Call, q callLogQuery) (sdk.Outcome, error) {
	now := wallclock.Now()
	from, to, period := now.Add(-24*time.Hour), now.Add(time.Minute), call.Say("lately")
	if q.When != "" {
		var ok bool
		if from, to, ok = pastSpan(call, q.When, now); !ok {
			return sdk.Outcome{}, call.Fail("unclear", q.When)
		}
		period = call.Say("then")
	}
	calls, err := termux.Read[[]loggedCall](ctx, "termux-call-log", "-l", strconv.Itoa(searchDepth))
	if err != nil {
		return sdk.Outcome{}, err
	}
	isCutShort := len(calls) == searchDepth && calls[0].at(now.Location()).After(from)
	calls = slices.DeleteFunc(calls, func(c loggedCall) bool { return !q.wants(c) })
	slices.Reverse(calls) // the newest was last
	within := slices.DeleteFunc(slices.Clone(calls), func(c loggedCall) bool {
		return c.at(now.Location()).Before(from) || !c.at(now.Location()).Before(to)
	})
	noun := call.Say("noun_" + q.Kind)
	var sentences []string
	switch {
	case q.Last && q.When == "" && len(calls) > 0:
		within = calls[:1]
	case q.Last && len(within) > 0:
		within = within[:1]
	case len(calls) == 0:
		sentences = append(sentences, call.Say("none_at_all", call.Language().Plural(noun), withWhom(call, q)))
	case len(within) == 0:
		sentences = append(sentences, call.Say("none", call.Language().Plural(noun), withWhom(call, q), period), call.Say("latest", wordCall(call, calls[0], now)))
	default:
		sentences = append(sentences, call.Say("some", call.Language().Count(len(within), noun), withWhom(call, q), period))
	}
	if len(within) > 0 { // for "call him back"
		kept.Write(call.DataFolder(), "senders", []recipient{{contact: within[0].party()}})
	}
	results := []map[string]string{}
	for i, c := range within {
		if i < mostCallsSaid {
			sentences = append(sentences, call.Language().Sentence(wordCall(call, c, now)))
		}
		results = append(results, map[string]string{"name": c.party().Name, "number": c.party().Number, "type": strings.ToLower(c.Type), "at": c.Date})
	}
	if isCutShort && !q.Last {
		sentences = append(sentences, call.Say("cut_short", searchDepth))
	}
	return sdk.Outcome{Reply: strings.Join(sentences, " "), Result: map[string]any{"calls": results}, Untrusted: true}, nil
}

func withWhom(call *sdk.Call, q callLogQuery) string {
	if q.With == "" {
		return ""
	}
	return call.Say("with_"+q.Kind, cmp.Or(q.Person.Name, q.Person.Number))
}

func wordCall(call *sdk.Call, c loggedCall, now time.Time) string {
	party := c.party()
	if strings.HasPrefix(c.Number, "-") { // as older phones log a withheld number
		party.Number = ""
	}
	who := cmp.Or(party.Name, plaintext.Line(party.Number), call.Say("withheld"))
	return call.Say(strings.ToLower(c.Type), who, call.Language().Moment(c.at(now.Location()), now))
}

type contactParams struct {
	Name string `json:"name" slot:"contact"`
}

func (p *phone) resolveContact(ctx context.Context, call *sdk.Call, params contactParams) (contact, string, error) {
	if err := termux.Need("termux-contact-list"); err != nil {
		return contact{}, "", err
	}
	if call.IsOneOf(params.Name, "self") {
		return contact{}, "", call.Fail("own_number")
	}
	found, err := p.contacts.pick(ctx, call, "name", params.Name)
	return found, "", err
}

func (p *phone) tellNumber(ctx context.Context, call *sdk.Call, found contact) (sdk.Outcome, error) {
	reply := call.Say("number", found.Name, found.Number)
	if keys := strings.Trim(found.Keys, ",;"); keys != "" {
		reply = call.Say("with_keys", found.Name, found.Number, keys)
	}
	return sdk.Outcome{Reply: reply, Result: found}, p.recheck(ctx, call, recipient{contact: found.normal(), Listed: true})
}
