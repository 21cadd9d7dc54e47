package phone

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"pipit/plugins/sdk"
	"pipit/services/platform/termux"
)

// Ten parts of a long SMS, each of which may be charged for.
const longestSMS = 1530

type smsParams struct {
	To       string `json:"to" slot:"contact" jsonschema:"a contact's name, a phone number, or 'message ID' or 'last message' to answer one"`
	Body     string `json:"body"`
	OtherApp bool   `json:"other_app,omitempty" jsonschema:"WhatsApp or the like was asked for, which cannot be done"`
}

type sms struct {
	recipient
	Body string `json:"body"`
}

// forTexts leaves out the extension, which a message cannot reach.
func (c contact) forTexts() contact { return contact{Name: c.Name, Number: c.Number} }

func (p *phone) resolveSMS(ctx context.Context, call *sdk.Call, params smsParams) (sms, string, error) {
	if err := termux.Need("termux-sms-send"); err != nil {
		return sms{}, "", err
	}
	body := strings.TrimSpace(params.Body) // as the app will
	if utf8.RuneCountInString(body) > longestSMS {
		return sms{}, "", call.Fail("too_long", longestSMS)
	}
	if regexp.MustCompile(call.Say("not_words")).MatchString(body) {
		return sms{}, "", call.Fail("only_words")
	}
	to, err := p.findRecipient(ctx, call, params.To)
	readBack := call.Say("confirm", body, to.forTexts())
	if params.OtherApp {
		readBack = call.Say("only_sms") + " " + readBack
	}
	return sms{to, body}, readBack, err
}

func (p *phone) sendSMS(ctx context.Context, call *sdk.Call, message sms) (sdk.Outcome, error) {
	if err := p.recheck(ctx, call, message.recipient); err != nil {
		return sdk.Outcome{}, err
	}
	err := termux.Do(ctx, message.Body, "termux-sms-send", "-n", message.Number)
	return sdk.Outcome{Reply: call.Say("handed", message.forTexts()), Result: message}, err
}

type callParams struct {
	To      string `json:"to" slot:"contact" jsonschema:"a contact's name or a phone number"`
	Speaker bool   `json:"speaker,omitempty" jsonschema:"the speaker was asked for, which cannot be done"`
}

func (p *phone) resolveCall(ctx context.Context, call *sdk.Call, params callParams) (recipient, string, error) {
	if err := termux.Need("termux-telephony-call"); err != nil {
		return recipient{}, "", err
	}
	to, err := p.findRecipient(ctx, call, params.To)
	readBack := call.Say("confirm", to)
	if params.Speaker {
		readBack = call.Say("no_speaker") + " " + readBack
	}
	return to, readBack, err
}

func (p *phone) makeCall(ctx context.Context, call *sdk.Call, to recipient) (sdk.Outcome, error) {
	if err := p.recheck(ctx, call, to); err != nil {
		return sdk.Outcome{}, err
	}
	denied := make(chan bool, 1)
	go func() { denied <- overlayDenied(ctx) }() // beside the call, which must not wait for a Java VM
	err := termux.Do(ctx, "", "termux-telephony-call", to.Number+to.Keys)
	key := "handed"
	if <-denied {
		key = "no_overlay"
	}
	return sdk.Outcome{Reply: call.Say(key, to), Result: to}, err
}

const overlayTimeout = 4 * time.Second

// overlayDenied reports whether Android would drop a call that is made from the background.
// am checks the grant and then starts an activity, so it gets an action that no app has, and fails either way.
func overlayDenied(ctx context.Context) bool {
	limit := overlayTimeout
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)/2) // the caller must still hear of the call
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := termux.Start(ctx, termux.CheckOverlay, "-a", "pipit.intent.action.NONE")
	return errors.Is(err, termux.ErrOverlay)
}
