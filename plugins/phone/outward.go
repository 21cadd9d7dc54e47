package phone

import (
	"context"
	"strings"
	"unicode/utf8"

	"pipit/plugins/sdk"
	"pipit/services/platform/termux"
)

// Ten parts of a long SMS, each of which may be charged for.
const longestSMS = 1530

type smsParams struct {
	To   string `json:"to" slot:"contact" jsonschema:"a contact's name, a phone number, or 'message ID' or 'last message' to answer one"`
	Body string `json:"body"`
}

type sms struct {
	recipient
	Body string `json:"body"`
}

func (p *phone) resolveSMS(ctx context.Context, call *sdk.Call, params smsParams) (sms, string, error) {
	if err := termux.Need("termux-sms-send"); err != nil {
		return sms{}, "", err
	}
	body := strings.TrimSpace(params.Body) // as the app will
	if utf8.RuneCountInString(body) > longestSMS {
		return sms{}, "", call.Fail("too_long", longestSMS)
	}
	to, err := p.findRecipient(ctx, call, params.To)
	return sms{to, body}, call.Say("confirm", body, to), err
}

func (p *phone) sendSMS(ctx context.Context, call *sdk.Call, message sms) (sdk.Outcome, error) {
	if err := p.recheck(ctx, call, message.recipient); err != nil {
		return sdk.Outcome{}, err
	}
	err := termux.Do(ctx, message.Body, "termux-sms-send", "-n", message.Number)
	return sdk.Outcome{Reply: call.Say("handed", message.contact), Result: message}, err
}

type callParams struct {
	To string `json:"to" slot:"contact" jsonschema:"a contact's name or a phone number"`
}

func (p *phone) resolveCall(ctx context.Context, call *sdk.Call, params callParams) (recipient, string, error) {
	if err := termux.Need("termux-telephony-call"); err != nil {
		return recipient{}, "", err
	}
	to, err := p.findRecipient(ctx, call, params.To)
	return to, call.Say("confirm", to), err
}

func (p *phone) makeCall(ctx context.Context, call *sdk.Call, to recipient) (sdk.Outcome, error) {
	if err := p.recheck(ctx, call, to); err != nil {
		return sdk.Outcome{}, err
	}
	return sdk.Outcome{Reply: call.Say("handed", to), Result: to}, termux.Do(ctx, "", "termux-telephony-call", to.Number)
}
