package phone

import (
	"context"
	"strconv"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/platform/termux"
)

// The radio takes a moment to follow.
const (
	wifiSettles = 3 * time.Second
	wifiPoll    = 400 * time.Millisecond
)

type wifiParams struct {
	On bool `json:"on"`
}

// Android's verdict on the switch is discarded, and only the connection can be read back.
func toggleWifi(ctx context.Context, call *sdk.Call, params wifiParams) (sdk.Outcome, error) {
	if err := termux.Do(ctx, "", "termux-wifi-enable", strconv.FormatBool(params.On)); err != nil {
		return sdk.Outcome{}, err
	}
	outcome := func(reply string, confirmed bool) (sdk.Outcome, error) {
		return sdk.Outcome{Reply: call.Say(reply), Result: map[string]bool{"on": params.On, "confirmed": confirmed}}, nil
	}
	for limit := time.Now().Add(wifiSettles); ; time.Sleep(wifiPoll) {
		connected, err := isConnected(ctx)
		switch {
		case err != nil:
			return outcome("unconfirmed", false)
		case connected && params.On:
			return outcome("on", true)
		case !connected && !params.On:
			return outcome("off", true)
		case time.Now().Before(limit):
		case connected:
			return sdk.Outcome{}, call.Fail("still_on")
		default:
			return outcome("not_connected", false)
		}
	}
}

func isConnected(ctx context.Context) (bool, error) {
	info, err := termux.Read[struct {
		State string `json:"supplicant_state"`
	}](ctx, "termux-wifi-connectioninfo")
	return info.State == "COMPLETED", err
}

// getWifi cannot tell a radio that is off from one that has found no network.
func getWifi(ctx context.Context, call *sdk.Call, _ struct{}) (sdk.Outcome, error) {
	connected, err := isConnected(ctx)
	key := "not_connected"
	if connected {
		key = "connected"
	}
	return sdk.Outcome{Reply: call.Say(key), Result: map[string]bool{"connected": connected}}, err
}
