package tools

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	pluginv1 "pipit/proto/pipit/plugin/v1"
)

func TestOnlySoManyCallsWait(t *testing.T) {
	for _, readBack := range []string{"", "Act?"} {
		durable := readBack != ""
		l := newLedger(filepath.Join(t.TempDir(), "tools.db"), time.Hour)
		db, err := l.open()
		if err != nil {
			t.Fatal(err)
		}
		_, _ = db.Exec("PRAGMA synchronous = OFF")
		prepare := func(lasts time.Duration) (string, error) {
			return l.prepare(t.Context(), prepared{CallRequest: &pluginv1.CallRequest{Action: "act"}, client: "cli", readBack: readBack}, time.Now().Add(lasts))
		}
		first, _ := prepare(time.Hour)
		expired, _ := prepare(-time.Second) // which takes no place
		for i := 1; i < mostWaiting; i++ {
			if _, err := prepare(time.Hour); err != nil {
				t.Fatalf("durable %v, call %d: %v", durable, i, err)
			}
		}
		if _, err := prepare(time.Hour); !errors.Is(err, errTooMany) {
			t.Errorf("durable %v: one more gives %v", durable, err)
		}
		for i, id := range []string{first, first, expired} {
			if _, err := l.begin(t.Context(), id); (err == nil) != (i == 0) {
				t.Errorf("durable %v: commit %d gives %v", durable, i, err)
			}
		}
		if _, err := prepare(time.Hour); err != nil {
			t.Errorf("durable %v: after a commit, %v", durable, err)
		}
		_ = db.Close()
	}
}
