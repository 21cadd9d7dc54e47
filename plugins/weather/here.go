package weather

import (
	"context"
	"errors"
	"math"
	"net/url"
	"time"

	"pipit/plugins/internal/webapi"
	"pipit/plugins/sdk"
	"pipit/services/platform/explain"
	"pipit/services/platform/termux"
)

const (
	fixLasts    = time.Hour
	fixPatience = 5 * time.Second
	// A fix that takes longer than this has the link tried meanwhile, so that being offline does not cost both waits.
	quickFix = 200 * time.Millisecond
)

// link is the way to Open-Meteo for one request. Once it is known to be down, it is not waited for again.
type link struct {
	Down string `json:"down,omitempty"` // why
}

func (l *link) get(ctx context.Context, call *sdk.Call, base, path string, query url.Values, into any) error {
	if l.Down != "" {
		return errors.New(l.Down)
	}
	return webapi.Service{Name: call.Say("service"), Base: base}.Get(ctx, path, query, into)
}

// here is the phone's location. Offline it is still worth a short wait, since its forecast may be cached.
func (l *link) here(ctx context.Context, service webapi.Service) (place, bool) {
	locating, giveUp := context.WithTimeout(ctx, fixPatience)
	defer giveUp()
	offlineLimit, tried := time.After(webapi.Patience), make(chan error, 1)
	probe := time.AfterFunc(quickFix, func() {
		err := service.Reach(ctx)
		if tried <- err; err != nil {
			<-offlineLimit
			giveUp()
		}
	})
	at, found := phoneLocation(locating)
	if !probe.Stop() {
		if err := <-tried; err != nil {
			l.Down = explain.Error(err)
		}
	}
	return at, found
}

// phoneLocation prefers the last fix, since a new one can take for ever indoors.
func phoneLocation(ctx context.Context) (here place, found bool) {
	for _, way := range [][2]string{{"network", "last"}, {"gps", "last"}, {"network", "once"}} {
		fix, err := termux.Read[struct {
			Latitude, Longitude *float64
			ElapsedMs           int64
		}](ctx, "termux-location", "-p", way[0], "-r", way[1])
		if errors.Is(err, termux.ErrPermission) { // each try would raise Android's prompt again
			break
		}
		if err == nil && fix.Latitude != nil && fix.Longitude != nil && fix.ElapsedMs < fixLasts.Milliseconds() {
			// About a kilometre: enough for weather, and it tells the service no address.
			return place{Latitude: math.Round(*fix.Latitude*100) / 100, Longitude: math.Round(*fix.Longitude*100) / 100}, true
		}
	}
	return place{}, false
}
