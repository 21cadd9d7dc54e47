package phone

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"pipit/plugins/sdk"
	"pipit/services/platform/plaintext"
	"pipit/services/platform/termux"
)

const longestClipboardSaid, longestClipboardKept = 4000, 256 << 10

func readClipboard(ctx context.Context, call *sdk.Call, _ struct{}) (sdk.Outcome, error) {
	text, err := termux.Clipboard(ctx)
	if err != nil {
		return sdk.Outcome{}, err
	}
	line := plaintext.Line(plaintext.Opening(text, longestClipboardKept))
	if line == "" {
		return sdk.Outcome{}, call.Fail("empty")
	}
	key := "holds"
	if len(line) > longestClipboardSaid {
		key = "begins"
	}
	result := map[string]string{"text": plaintext.Opening(text, longestClipboardKept)}
	return sdk.Outcome{Reply: call.Say(key, plaintext.Opening(line, longestClipboardSaid)), Result: result, Untrusted: true}, nil
}

type copyParams struct {
	Text string `json:"text"`
}

// resolveCopy asks what "that" is, since the word itself is never what was meant.
func resolveCopy(_ context.Context, call *sdk.Call, params copyParams) (copyParams, string, error) {
	if call.IsOneOf(params.Text, "pointers") {
		return params, "", &sdk.Question{Param: "text", Text: call.Say("what")}
	}
	return params, "", termux.Need("termux-clipboard-set")
}

func copyText(ctx context.Context, call *sdk.Call, params copyParams) (sdk.Outcome, error) {
	return sdk.Outcome{Reply: call.Say("handed", params.Text), Result: params}, termux.Do(ctx, params.Text, "termux-clipboard-set")
}

type streamParams struct {
	Stream string `json:"stream,omitempty" choices:"music ring alarm notification call"`
}

func getVolume(ctx context.Context, call *sdk.Call, params streamParams) (sdk.Outcome, error) {
	volume, err := termux.GetVolume(ctx, cmp.Or(params.Stream, "music"))
	if err != nil {
		return sdk.Outcome{}, err
	}
	percent := percentOf(volume.Level, volume.Most)
	reply := call.Say("level", volume.Stream, percent)
	if volume.Stream == "ring" && volume.Level == 0 {
		reply = call.Say("ringer_off")
	} else if volume.Stream == "ring" {
		reply = call.Say("ringer_on", percent)
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{"stream": volume.Stream, "volume": volume.Level, "max_volume": volume.Most, "percent": percent}}, nil
}

// On a phone the home folder is on the partition that holds apps and shared storage too.
func getStorage(_ context.Context, call *sdk.Call, _ struct{}) (sdk.Outcome, error) {
	var disk unix.Statfs_t
	if err := unix.Statfs(cmp.Or(os.Getenv("HOME"), call.DataFolder()), &disk); err != nil {
		return sdk.Outcome{}, fmt.Errorf("the storage cannot be measured: %w", err)
	}
	free, total := disk.Bavail*uint64(disk.Frsize), disk.Blocks*uint64(disk.Frsize)
	return sdk.Outcome{Reply: call.Say("free", humanize.Bytes(free), humanize.Bytes(total)), Result: map[string]uint64{"free_bytes": free, "total_bytes": total}}, nil
}
