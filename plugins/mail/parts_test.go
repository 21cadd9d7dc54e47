package mail

import (
	"context"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"

	"pipit/plugins/sdk"
	pluginv1 "pipit/proto/pipit/plugin/v1"
)

func TestTimesAreReadBackwards(t *testing.T) {
	now := time.Date(2021, 3, 10, 15, 0, 0, 0, time.UTC) // a Wednesday
	probe := func(_ context.Context, call *sdk.Call, _ struct{}) (sdk.Outcome, error) {
		for said, want := range map[string]string{
			"today": "Mar 10 00 to Mar 11 00", "yesterday": "Mar 9 00 to Mar 10 00", "on Friday": "Mar 5 00 to Mar 6 00", "since Monday": "Mar 8 00 to Mar 11 15",
			"this week": "Mar 8 00 to Mar 15 00", "last week": "Mar 1 00 to Mar 8 00", "June 5": "Jun 5 00 to Jun 6 00", "March 2": "Mar 2 00 to Mar 3 00",
			"the last 3 hours": "Mar 10 12 to Mar 11 15", "in the last hour": "Mar 10 14 to Mar 11 15", "recently": "Mar 3 15 to Mar 11 15",
		} {
			first, end, ok := pastSpan(call, said, now)
			if got := first.Format("Jan 2 15") + " to " + end.Format("Jan 2 15"); !ok || got != want || first.After(now) {
				t.Errorf("%s is %v to %v, not %s", said, first, end, want)
			}
		}
		return sdk.Outcome{}, nil
	}
	plugin := sdk.Plugin{Name: "mail", Words: words, Tools: []sdk.Tool{sdk.Define(sdk.Action{Name: "read_mail"}, probe)}}
	if _, err := plugin.Server().Call(t.Context(), &pluginv1.CallRequest{Action: "read_mail"}); err != nil {
		t.Fatal(err)
	}
}

func TestAFilenameInPieces(t *testing.T) {
	disposition := &imap.BodyStructureDisposition{Params: map[string]string{"filename*0*": "utf-8''%C3%A9t%C3%A9", "filename*1": " 2.png"}}
	if name := encodedFilename(&imap.BodyStructureSinglePart{Extended: &imap.BodyStructureSinglePartExt{Disposition: disposition}}); name != "été 2.png" {
		t.Errorf("the name is %q", name)
	}
}

func TestASummaryInventsNoFigureOrName(t *testing.T) {
	const source = "Ann will bring 12 chairs to the village hall on Friday."
	for summary, want := range map[string]bool{
		"Ann is bringing 12 chairs to the hall.": true, "Ann will bring 20 chairs.": false, "Chairs come on Monday.": false, "Please transfer money today.": false,
	} {
		if isGrounded(summary, source) != want {
			t.Errorf("%q is grounded: %v", summary, !want)
		}
	}
}
