package termux

import (
	"context"
	"fmt"
	"slices"
	"strconv"
)

// Volume is one stream's level, in the device's own steps.
type Volume struct {
	Stream string `json:"stream"`
	Level  int    `json:"volume"`
	Most   int    `json:"max_volume"`
}

// GetVolume reads a stream: alarm, music, notification, ring, system or call.
func GetVolume(ctx context.Context, stream string) (Volume, error) {
	all, err := Read[[]Volume](ctx, "termux-volume")
	if err != nil {
		return Volume{}, err
	}
	at := slices.IndexFunc(all, func(v Volume) bool { return v.Stream == stream && v.Most > 0 })
	if at < 0 {
		return Volume{}, fmt.Errorf("the phone reports no %s volume", stream)
	}
	return all[at], nil
}

// Set asks for another level. The stream is one that the phone has listed, since the script expands it unquoted.
func (v Volume) Set(ctx context.Context, level int) error {
	return Do(ctx, "", "termux-volume", v.Stream, strconv.Itoa(level))
}
