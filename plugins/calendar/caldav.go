package calendar

import (
	"context"
	"errors"
	"io"
	"log"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/emersion/go-ical"
	"github.com/emersion/go-webdav"
	"github.com/emersion/go-webdav/caldav"

	"pipit/plugins/calendar/ics"
	"pipit/services/platform/plaintext"
)

const (
	findEvery   = 24 * time.Hour
	mostAtOnce  = 500 // files in one request
	longestName = 60
)

var (
	errNotCalDAV = errors.New("its server does not answer as CalDAV does: check the address")
	wholeFile    = caldav.CalendarCompRequest{Name: ical.CompCalendar, AllProps: true, AllComps: true}
)

// account is a user's calendars on a CalDAV server.
type account struct {
	server server
	client *caldav.Client
}

func newAccount(s server, endpoint string) (account, error) {
	client, err := caldav.NewClient(s, endpoint)
	return account{s, client}, err
}

// worded keeps the library's text, which may quote the server, from the user.
func worded(err error) error {
	if own, ok := errors.AsType[*serverError](err); ok && !errors.Is(err, context.DeadlineExceeded) {
		return own
	} else if err == nil || ok || errors.Is(err, errChanged) {
		return err
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errTooLarge
	}
	log.Printf("CalDAV: %.200s", err)
	return errNotCalDAV
}

// isFinal holds for a failure that another way of asking would only repeat.
func isFinal(err error) bool {
	failure, ok := errors.AsType[*serverError](err)
	return ok && (failure.status == 0 || failure.status == http.StatusUnauthorized)
}

func (a account) read(ctx context.Context, old snapshot) (now snapshot, changed bool, err error) {
	defer func() {
		if recover() != nil { // the decoder panics on some broken parameters
			err = errNotCalDAV
		}
	}()
	now = snapshot{Collections: slices.Clone(old.Collections), Found: old.Found, Addresses: old.Addresses}
	if time.Since(old.Found) > findEvery {
		if now.Collections, err = a.find(ctx, old.Collections); err != nil {
			return old, false, worded(err)
		}
		now.Found, changed = time.Now(), true
		if addresses := a.addresses(ctx, now.Collections[0].Path); addresses != nil {
			now.Addresses = addresses
		}
	}
	for i := range now.Collections {
		differs, err := a.update(ctx, &now.Collections[i])
		if err != nil && !isFinal(err) && now.Found.Equal(old.Found) { // the calendar may have been deleted
			return a.read(ctx, snapshot{Collections: old.Collections})
		} else if err != nil {
			return old, false, worded(err)
		}
		changed = changed || differs
	}
	return now, changed, nil
}

// find takes the address of a calendar, of the folder that holds them, or of the server (RFC 6764).
func (a account) find(ctx context.Context, known []collection) (all []collection, err error) {
	found, err := a.client.FindCalendars(ctx, "")
	for _, start := range []string{a.server.address.Path, "/.well-known/caldav"} {
		if len(found) == 0 && !isFinal(err) && (err != nil || start == a.server.address.Path) {
			found, err = a.findFrom(ctx, start)
		}
	}
	for _, c := range found {
		if len(c.SupportedComponentSet) > 0 && !slices.Contains(c.SupportedComponentSet, ical.CompEvent) {
			continue // a list of tasks
		}
		var one collection
		if at := slices.IndexFunc(known, func(k collection) bool { return k.Path == c.Path }); at >= 0 {
			one = known[at]
		}
		one.Name, one.Path, one.Writable = plaintext.Opening(plaintext.Line(c.Name), longestName), c.Path, !c.ReadOnly
		all = append(all, one)
	}
	if err == nil && all == nil {
		err = &serverError{"the account has no calendar yet: make one on the server", http.StatusNotFound}
	}
	return all, err
}

func (a account) findFrom(ctx context.Context, path string) ([]caldav.Calendar, error) {
	start := *a.server.address
	start.Path, start.RawPath = path, ""
	from, err := newAccount(a.server, start.String())
	if err != nil {
		return nil, err
	}
	principal, err := from.client.FindCurrentUserPrincipal(ctx)
	if err != nil {
		return nil, err
	}
	home, err := a.client.FindCalendarHomeSet(ctx, principal)
	if err != nil {
		return nil, err
	}
	return a.client.FindCalendars(ctx, home)
}

// update asks only for what has changed (RFC 6578). If the server has forgotten the token, or keeps none, it asks for everything.
func (a account) update(ctx context.Context, c *collection) (changed bool, err error) {
	changes, err := a.client.SyncCollection(ctx, c.Path, &caldav.SyncQuery{CompRequest: wholeFile, SyncToken: c.Token})
	if err != nil && !isFinal(err) && c.Token != "" {
		c.Token = ""
		return a.update(ctx, c)
	}
	if err != nil && !isFinal(err) {
		events := caldav.CompFilter{Name: ical.CompCalendar, Comps: []caldav.CompFilter{{Name: ical.CompEvent}}}
		changes = &caldav.SyncResponse{}
		changes.Updated, err = a.client.QueryCalendar(ctx, c.Path, &caldav.CalendarQuery{CompRequest: wholeFile, CompFilter: events})
	}
	if err != nil || c.Token != "" && len(changes.Updated)+len(changes.Deleted) == 0 {
		return false, err
	}
	objects := map[string]object{}
	if c.Token != "" {
		maps.Copy(objects, c.Objects)
	}
	for _, path := range changes.Deleted {
		delete(objects, path)
	}
	var missing []string
	keep := func(files []caldav.CalendarObject) {
		for _, file := range files {
			if file.Data == nil {
				missing = append(missing, file.Path)
			} else {
				objects[file.Path] = object{file.ETag, ics.From(file.Data)}
			}
		}
	}
	keep(changes.Updated)
	for paths := range slices.Chunk(missing, mostAtOnce) {
		files, err := a.client.MultiGetCalendar(ctx, c.Path, &caldav.CalendarMultiGet{Paths: paths, CompRequest: wholeFile})
		if err != nil {
			return false, err
		}
		keep(files)
	}
	c.Token, c.Objects = changes.SyncToken, objects
	return true, nil
}

func (a account) get(ctx context.Context, path, stamp string) (*ical.Calendar, error) {
	file, err := a.client.GetCalendarObject(ctx, path)
	if err != nil {
		return nil, worded(err)
	}
	if file.ETag != "" && file.ETag != stamp {
		return nil, errChanged
	}
	return file.Data, nil
}

func (a account) put(ctx context.Context, path, stamp string, file *ical.Calendar) error {
	if ical.NewEncoder(io.Discard).Encode(file) != nil {
		return errUnwritable
	}
	condition := &caldav.PutCalendarObjectOptions{IfNoneMatch: "*"}
	if stamp != "" {
		condition = &caldav.PutCalendarObjectOptions{IfMatch: webdav.ConditionalMatch(strconv.Quote(stamp))}
	}
	_, err := a.client.PutCalendarObject(ctx, path, file, condition)
	if errors.Is(err, strconv.ErrSyntax) { // it is stored, and only the ETag in the answer is odd
		return nil
	}
	return worded(err)
}

func (a account) remove(ctx context.Context, path, stamp string) error {
	return worded(a.client.RemoveAll(ctx, path, &webdav.RemoveAllOptions{IfMatch: webdav.ConditionalMatch(strconv.Quote(stamp))}))
}
