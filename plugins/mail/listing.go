package mail

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/google/renameio/v2"

	"pipit/plugins/sdk"
	"pipit/services/platform/disk"
)

const listingLasts = time.Hour

// listing is the messages last spoken of, so that "the second one" and "reply to that" have a meaning. It holds IDs only.
type listing struct {
	Folder   string
	Validity uint32
	IDs      []imap.UID
	Current  int // the one that was read out, or -1
	Made     time.Time
}

func listingPath(call *sdk.Call) string { return filepath.Join(call.DataFolder(), "listing.json") }

func (m *mailbox) folderName() string { return m.Username + " " + m.IMAP + " " + m.Mailbox }

func (m *mailbox) keep(call *sdk.Call, ids []imap.UID, current int) error {
	encoded, err := json.Marshal(listing{m.folderName(), m.validity, ids[:min(len(ids), examined)], current, time.Now()})
	if err != nil {
		return err
	}
	return disk.WithReserve(func() error { return renameio.WriteFile(listingPath(call), encoded, 0o600) })
}

// recall gives an empty listing if the last one's IDs may mean something else by now.
func (m *mailbox) recall(call *sdk.Call) listing {
	var last listing
	stored, _ := os.ReadFile(listingPath(call))
	if json.Unmarshal(stored, &last) != nil || last.Folder != m.folderName() || last.Validity != m.validity || time.Since(last.Made) > listingLasts {
		return listing{Current: -1}
	}
	if len(last.IDs) == 1 {
		last.Current = max(last.Current, 0)
	}
	return last
}
