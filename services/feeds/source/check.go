package source

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/clean"
)

const shortestInterval = 100 * time.Millisecond

// IsSet reports whether the source says where its readings are.
func IsSet(source *feedsv1.Source) bool {
	return source.GetUrl()+source.GetFile()+source.GetCommand() != ""
}

// Every is the time between polls.
func Every(source *feedsv1.Source) time.Duration {
	if source.Every == nil {
		return time.Minute
	}
	return source.Every.AsDuration()
}

// Label names a source without what may be secret in it.
func Label(source *feedsv1.Source) string {
	if address, err := url.Parse(source.Url); err == nil && address.Host != "" {
		return address.Host
	}
	program, _, _ := strings.Cut(strings.TrimSpace(source.Command), " ")
	if strings.Contains(program, "=") {
		return "a command"
	}
	return source.File + program
}

// Check finds what is wrong with a source before it is read, and expands a ~ in its file.
func Check(source *feedsv1.Source) error {
	if rest, found := strings.CutPrefix(source.File, "~/"); found {
		source.File = filepath.Join(os.Getenv("HOME"), rest)
	}
	places := slices.DeleteFunc([]string{source.Url, source.File, source.Command}, func(place string) bool { return place == "" })
	address, err := url.Parse(source.Url)
	switch {
	case len(places) != 1:
		return errors.New("a source has exactly one of url, file and command")
	case source.Url != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return errors.New("a url begins with https:// or http://")
	case source.File != "" && !filepath.IsAbs(source.File):
		return errors.New("a file's path begins with / or ~/")
	case source.File != "" && source.Path+source.Selector+source.Pattern != "":
		return errors.New("a file's values are chosen with column, not path, selector or pattern")
	case source.File == "" && source.Column+source.Table+source.Where != "":
		return errors.New("column, table and where are for files")
	case source.File == "" && source.Time != "" && source.Path == "":
		return errors.New("time is a JSON path, so it needs path too")
	case source.Path != "" && source.Selector != "":
		return errors.New("a source has a path or a selector, not both")
	case source.Where != "" && !strings.Contains(source.Where, "="):
		return errors.New("where is written as COLUMN=TEXT")
	case Every(source) < shortestInterval:
		return fmt.Errorf("every must be at least %v", shortestInterval)
	case !slices.Contains([]string{"", clean.Point, clean.Comma}, source.Decimal):
		return errors.New("decimal is point or comma")
	case !slices.Contains([]string{"", clean.DayFirst, clean.MonthFirst}, source.Dates):
		return errors.New("dates is day-first or month-first")
	case !slices.Contains([]string{"", "positive", "negative"}, source.Credit):
		return errors.New("credit is positive or negative")
	case len(source.Unit) > 40 || strings.ContainsAny(source.Unit, "\r\n"):
		return errors.New("a unit is one line of at most 40 bytes")
	case source.Min != nil && source.Max != nil && !(*source.Min <= *source.Max):
		return errors.New("min is above max")
	}
	if _, err := clean.Zone(source.Zone); err != nil {
		return fmt.Errorf("there is no zone %q: write it like Europe/Madrid, UTC or +01:00", source.Zone)
	}
	_, err = regexp.Compile(source.Pattern)
	return err
}
