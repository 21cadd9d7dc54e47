package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"pipit/services/feeds/clean"
)

// abbreviation is a name for a region's time in one season.
type abbreviation struct {
	names   []string
	region  string
	minutes int // east of UTC
}

// CST and IST are left out, since each is the time of several regions.
var abbreviations = []abbreviation{
	{[]string{"CET", "MEZ"}, "Europe/Berlin", 60}, {[]string{"CEST", "MESZ"}, "Europe/Berlin", 120},
	{[]string{"WET"}, "Europe/Lisbon", 0}, {[]string{"WEST"}, "Europe/Lisbon", 60}, {[]string{"BST"}, "Europe/London", 60},
	{[]string{"EET"}, "Europe/Helsinki", 120}, {[]string{"EEST"}, "Europe/Helsinki", 180}, {[]string{"MSK"}, "Europe/Moscow", 180},
	{[]string{"EST"}, "America/New_York", -300}, {[]string{"EDT"}, "America/New_York", -240}, {[]string{"CDT"}, "America/Chicago", -300},
	{[]string{"MST"}, "America/Denver", -420}, {[]string{"MDT"}, "America/Denver", -360},
	{[]string{"PST"}, "America/Los_Angeles", -480}, {[]string{"PDT"}, "America/Los_Angeles", -420},
	{[]string{"AKST"}, "America/Anchorage", -540}, {[]string{"AKDT"}, "America/Anchorage", -480}, {[]string{"HST"}, "Pacific/Honolulu", -600},
	{[]string{"JST"}, "Asia/Tokyo", 540}, {[]string{"KST"}, "Asia/Seoul", 540}, {[]string{"HKT"}, "Asia/Hong_Kong", 480}, {[]string{"SGT"}, "Asia/Singapore", 480},
	{[]string{"AEST"}, "Australia/Sydney", 600}, {[]string{"AEDT"}, "Australia/Sydney", 660}, {[]string{"AWST"}, "Australia/Perth", 480},
	{[]string{"NZST"}, "Pacific/Auckland", 720}, {[]string{"NZDT"}, "Pacific/Auckland", 780}, {[]string{"SAST"}, "Africa/Johannesburg", 120},
}

var sharedAbbreviations = []string{"CST", "IST", "AST"}

// regions are names for a region's time in every season.
var regions = [][2]string{
	{"(ET)", "America/New_York"}, {"(CT)", "America/Chicago"}, {"(MT)", "America/Denver"}, {"(PT)", "America/Los_Angeles"},
	{"EASTERN TIME", "America/New_York"}, {"PACIFIC TIME", "America/Los_Angeles"}, {"CST/CDT", "America/Chicago"},
	{"GMT/BST", "Europe/London"}, {"UK TIME", "Europe/London"}, {"(Z)", "UTC"},
}

var (
	regionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z][A-Za-z]+(?:/[A-Z][\w+-]+)+`) })
	// The letters of "outcome" are no zone, but those of "dateutc" are.
	utcPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:^|[^a-z]|time|date|stamp)(?:utc|gmt|zulu)(?: ?([+-] ?\d[\d:.]*))?(?:$|[^a-z]|time|date)`)
	})
	offsetPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([+-]?) ?(\d\d?)(?::?(\d\d)|(\.\d+))?$`) })
)

// namedZone is what a file says of its times' zone.
type namedZone struct {
	written string
	zone    string // for clean.Zone; empty if it could be several
	// Some write a season's abbreviation all year for the local clock, and others keep its offset.
	season *abbreviation
}

func offsetName(seconds int) string {
	if seconds == 0 {
		return "UTC"
	}
	return time.Unix(0, 0).In(time.FixedZone("", seconds)).Format("-07:00")
}

// readOffset takes "+1", "-05:00", "0530" and "5.5".
func readOffset(text string) (zone string, ok bool) {
	found := offsetPattern().FindStringSubmatch(text)
	if found == nil {
		return "", false
	}
	offset, err := time.ParseDuration(found[1] + found[2] + found[4] + "h0" + found[3] + "m")
	return offsetName(int(offset.Seconds())), err == nil && offset.Abs() <= 14*time.Hour
}

// zoneIn finds a zone in a name or a note. home settles an abbreviation that several regions share.
func zoneIn(text string, home *time.Location) (_ namedZone, found bool) {
	text = strings.ReplaceAll(text, "\u2212", "-")
	if strings.Contains(text, "/") {
		for _, region := range regionPattern().FindAllString(text, -1) {
			if _, err := clean.Zone(region); err == nil {
				return namedZone{written: region, zone: region}, true
			}
		}
	}
	upper := strings.ToUpper(text)
	for _, region := range regions {
		if strings.Contains(upper, region[0]) {
			return namedZone{written: text, zone: region[1]}, true
		}
	}
	if strings.Contains(upper, "UTC") || strings.Contains(upper, "GMT") || strings.Contains(upper, "ZULU") {
		if match := utcPattern().FindStringSubmatch(text); match != nil && match[1] == "" {
			return namedZone{written: text, zone: "UTC"}, true
		} else if match != nil {
			zone, ok := readOffset(strings.TrimRight(match[1], ".:"))
			// Windows writes "(UTC+01:00) Amsterdam, Berlin" in summer too.
			if !ok || strings.Contains(text, match[1]+") ") && !strings.Contains(text, ") [") {
				zone = ""
			}
			return namedZone{written: text, zone: zone}, true
		}
	}
	return abbreviationIn(text, home)
}

func abbreviationIn(text string, home *time.Location) (z namedZone, found bool) {
	all := wordsOf(text)
	for i, word := range all {
		name := strings.ToUpper(word)
		if !strings.Contains(text, name) && (i < len(all)-1 || !strings.Contains(text, "_")) {
			continue // "est" is a zone in "time_est", but not in "est. time"
		}
		if slices.Contains(sharedAbbreviations, name) {
			if home != nil && usesAbbreviation(home, name) {
				return namedZone{written: name, zone: home.String()}, true
			}
			return namedZone{written: name}, true
		}
		if at := slices.IndexFunc(abbreviations, func(a abbreviation) bool { return slices.Contains(a.names, name) }); at != none {
			if found { // "CET/CEST"
				return namedZone{written: text, zone: z.zone}, true
			}
			z, found = namedZone{written: name, zone: abbreviations[at].region, season: &abbreviations[at]}, true
		}
	}
	return z, found
}

func usesAbbreviation(zone *time.Location, name string) bool {
	now := time.Now().In(zone)
	return now.Format("MST") == name || now.AddDate(0, 6, 0).Format("MST") == name
}

// zoneOfCell reads the zone that one row names for itself. There an abbreviation means its offset.
func zoneOfCell(cell string, home *time.Location) (zone string, ok bool) {
	if zone, ok := readOffset(cell); ok {
		return zone, true
	}
	z, _ := zoneIn(cell, home)
	if z.season != nil {
		return offsetName(60 * z.season.minutes), true
	}
	return z.zone, z.zone != ""
}

// zoneInNotes looks above the header: in a sentence, beside a name, or below one.
func zoneInNotes(notes []row, only filter, home *time.Location) (_ namedZone, found bool) {
	for i, note := range notes {
		// Open-Meteo writes all its times with one offset, even across a change of the clocks.
		if column := slices.Index(note.cells, "utc_offset_seconds"); column != none {
			return offsetBelow(notes[i:], column, only), true
		}
	}
	for i, note := range notes {
		for column, cell := range note.cells {
			key, value, _ := strings.Cut(strings.TrimLeft(cell, "# "), ":")
			var places []string
			switch {
			case isOneOf(key, zoneNames):
				places = []string{strings.TrimSpace(value), note.cell(column + 1)}
				if i+1 < len(notes) {
					places = append(places, notes[i+1].cell(column))
				}
			case speaksOfAllTimes(cell, note):
				places = []string{cell}
			}
			for _, place := range places {
				if zone, ok := readOffset(place); ok {
					return namedZone{written: place, zone: zone}, true
				} else if z, ok := zoneIn(place, home); ok {
					return z, true
				}
			}
		}
	}
	return namedZone{}, false
}

// speaksOfAllTimes takes "All times are UTC" and "Boiler log (UTC)", but not "Exported at 10:00 UTC".
func speaksOfAllTimes(cell string, note row) bool {
	if hasWord(cell, []string{"times", "timestamps", "timezone", "zeiten"}) || strings.Contains(strings.ToLower(cell), "time zone") {
		return true
	}
	return strings.Contains(cell, "(UTC") && !hasWord(cell, []string{"exported", "generated", "created", "downloaded"}) && note.cell(1) == ""
}

// offsetBelow reads a table of places, whose names are its first row. The filter may choose among them.
func offsetBelow(places []row, column int, only filter) namedZone {
	h, z := header{names: places[0].cells, width: len(places[0].cells)}, namedZone{written: places[0].cells[column]}
	for _, place := range places[1:] {
		seconds, ok := wholeNumber(place.cell(column))
		isOther := func(c condition) bool {
			own, err := h.column(c.name)
			return err == nil && !strings.EqualFold(place.cell(own), c.text)
		}
		if !ok || slices.ContainsFunc(only.conditions, isOther) {
			continue
		}
		if z.zone != "" && z.zone != offsetName(seconds) {
			return namedZone{written: z.written}
		}
		z.zone = offsetName(seconds)
	}
	return z
}

// findZone looks at the names of the time's columns, then for a column of zones, and then at the notes.
func (r *Reader) findZone(data []sorted, notes []row) (z namedZone, found bool) {
	l, home := &r.layout, r.options.Home
	for _, column := range l.times.all() {
		for _, part := range l.parts(column) {
			if z, found := zoneIn(part, home); found {
				return z, true
			}
		}
	}
	if column := l.zoneColumn; column != none {
		l.times.zone, l.times.zones = column, map[string]string{}
		for _, next := range data {
			if zone, ok := zoneOfCell(next.cell(column), home); ok {
				l.times.zones[next.cell(column)] = zone
			} else if slices.Contains(sharedAbbreviations, next.cell(column)) {
				return namedZone{written: next.cell(column)}, true
			}
		}
		if len(l.times.zones) > 0 {
			return z, false
		}
		l.times.zone = none
	}
	return zoneInNotes(notes, l.filter, home)
}

// settleZone honours the zone that the file names, unless the user has named one. A day without a time stays that day for the user.
func (r *Reader) settleZone(data []sorted, notes []row) error {
	first := r.layout.times.of(data[0].row)
	if r.options.ZoneGiven || r.layout.times.wholeDays && !strings.Contains(first, ":") || hasOwnZone(first) {
		return nil
	}
	z, found := r.findZone(data, notes)
	if found && z.zone == "" {
		return fmt.Errorf("it gives its zone as %.60q, which could be several: say which with --zone, such as Europe/Madrid or +01:00", z.written)
	}
	if r.Format.Zone = z.zone; z.season == nil {
		return nil
	}
	var doubt error
	err := r.scan(func(next row) bool {
		at := r.timeOf(next)
		if _, offset := at.Zone(); !at.IsZero() && offset != 60*z.season.minutes {
			doubt = fmt.Errorf("it gives its zone as %s, but the clocks had changed on line %d: say --zone %s if its times follow them, or --zone %s if not",
				z.written, next.line, z.zone, offsetName(60*z.season.minutes))
		}
		return doubt == nil
	})
	if err != nil {
		return err
	}
	return doubt
}

// hasOwnZone reports whether a time is the same moment wherever it is read.
func hasOwnZone(text string) bool {
	here, err := clean.Time(text, clean.Serial, time.UTC)
	there, _ := clean.Time(text, clean.Serial, time.FixedZone("", 3600))
	return err == nil && here.Equal(there)
}
