package calendar

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/emersion/go-ical"

	"pipit/plugins/calendar/ics"
	"pipit/proto/settings"
)

// The most of one file, or of one answer from a server.
const largestFile = 32 << 20

var (
	errTooLarge = fmt.Errorf("it is larger than %d MB", largestFile>>20)
	errChanged  = errors.New("that event has just been changed elsewhere, so I left it: ask again")
)

// snapshot is a source as it was last read. One that has been handed out is never changed.
type snapshot struct {
	Collections []collection
	// Found is when a CalDAV account's calendars were last looked for.
	Found time.Time
	// Addresses are those by which a CalDAV server knows the user as a guest.
	Addresses []string
	// Slow is set if reading it took long enough to keep the user waiting.
	Slow bool

	checked time.Time
}

// collection is one calendar.
type collection struct {
	Name, Path string
	Writable   bool
	// Token is the server's, for what has changed since.
	Token   string
	Objects map[string]object // by path
}

// object is one file.
type object struct {
	// Stamp changes when the file does.
	Stamp string
	ics.Calendar
}

// source is where calendars are kept.
type source interface {
	// read gives the calendars as they are now. It reuses what has not changed since old, which may be empty.
	read(ctx context.Context, old snapshot) (now snapshot, changed bool, err error)
}

// writer is a source whose files can be changed. Each method fails with errChanged unless the file has that stamp.
type writer interface {
	get(ctx context.Context, path, stamp string) (*ical.Calendar, error)
	// put makes a new file if the stamp is empty.
	put(ctx context.Context, path, stamp string, file *ical.Calendar) error
	remove(ctx context.Context, path, stamp string) error
}

func isRemote(config settings.CalendarSource) bool { return strings.Contains(config.Address, "://") }

func open(config settings.CalendarSource) (source, error) {
	if config.Address == "" {
		return nil, errors.New("it has no address in config.toml")
	}
	if !isRemote(config) {
		return files{settings.UserPath(config.Address)}, nil
	}
	address, err := url.Parse(strings.TrimSpace(config.Address))
	if err == nil && (address.Scheme == "webcal" || address.Scheme == "webcals") {
		address.Scheme = "https"
	}
	if err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		return nil, errors.New("its address must begin with https://, http:// or webcal://")
	}
	server, err := newServer(address, config)
	if err != nil {
		return nil, err
	}
	if config.Username == "" || strings.HasSuffix(address.Path, ".ics") || address.RawQuery != "" {
		return feed{server}, nil
	}
	return newAccount(server, server.address.String())
}

// stampOf stands for a file's content.
func stampOf(info os.FileInfo) string { return fmt.Sprint(info.ModTime().UnixNano(), " ", info.Size()) }
