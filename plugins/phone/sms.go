package phone

import (
	"context"
	"strings"

	"pipit/plugins/sdk"
	"pipit/services/platform/termux"
)

type smsParams struct {
	To   string `json:"to" slot:"name" jsonschema:"a contact's name or a phone number"`
	Body string `json:"body"`
}

type sms struct {
	contact
	Body string `json:"body"`
}

func resolveSMS(ctx context.Context, call *sdk.Call, params smsParams) (sms, string, error) {
	if err := termux.Need("termux-sms-send"); err != nil {
		return sms{}, "", err
	}
	to, err := findContact(ctx, call, params.To)
	body := strings.TrimSpace(params.Body) // as the app will
	return sms{to, body}, call.Say("confirm", body, to), err
}

func sendSMS(ctx context.Context, call *sdk.Call, message sms) (sdk.Outcome, error) {
	err := termux.Do(ctx, message.Body, "termux-sms-send", "-n", message.Number)
	return sdk.Outcome{Reply: call.Say("handed", message.contact), Result: message}, err
}
