package table

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/rogpeppe/go-internal/txtar"

	"pipit/services/feeds/clean"
)

// stored words what a feed would hold after the import.
func stored(options Options) (string, error) {
	r, err := Open(options, Mark{})
	if err != nil {
		return "", err
	}
	defer r.Close()
	var rows []clean.Raw
	for {
		raw, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", err
		}
		rows = append(rows, raw)
	}
	values := map[int64]float64{}
	var all, rejected []string
	for _, reading := range clean.Read(rows, r.Format, options.Home) {
		if reading.Fault == "" {
			values[reading.At.UnixMicro()] = reading.Number
		} else {
			rejected = append(rejected, "rejected")
		}
	}
	for _, at := range slices.Sorted(maps.Keys(values)) {
		all = append(all, fmt.Sprint(time.UnixMicro(at).UTC().Format("2006-01-02T15:04 "), values[at]))
	}
	return strings.Join(append(all, rejected...), ", "), nil
}

// export is a case in testdata/exports.txt, whose top explains the format.
type export struct {
	options  Options
	refusal  string
	readings []string
	content  string
}

func parseExport(text string) (e export) {
	var zone string
	fields := map[string]*string{"column": &e.options.Column, "where": &e.options.Where, "credit": &e.options.Credit, "feed": &e.options.Feed, "zone": &zone}
	for line := range strings.Lines(text) {
		switch sign, rest, _ := strings.Cut(strings.TrimSpace(line), " "); sign {
		case ">":
			name, value, _ := strings.Cut(rest, " ")
			*fields[name] = value
		case "!":
			e.refusal = rest
		case "=":
			e.readings = append(e.readings, rest)
		default:
			e.content += line
		}
	}
	e.options.ZoneGiven = zone != ""
	e.options.Home, _ = time.LoadLocation("Europe/London")
	return e
}

func TestExports(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/exports.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range archive.Files {
		e := parseExport(string(f.Data))
		e.options.File = file(t, e.content)
		got, err := stored(e.options)
		wanted := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(strings.Join(e.readings, " ")), "…", ".*") + "$")
		if !wanted.MatchString(got) || (err != nil) != (e.refusal != "") || !strings.Contains(fmt.Sprint(err), e.refusal) {
			t.Errorf("%s gives %q, %v", f.Name, got, err)
		}
	}
}
