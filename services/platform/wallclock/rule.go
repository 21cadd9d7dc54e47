package wallclock

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"time"
)

// unread is the name of the zone that Go falls back on when it cannot read a file's rule.
const unread = "?"

// fromRule reads a POSIX rule, such as "CET-1CEST,M3.5.0,M10.5.0/3". Go reads one only
// as the last line of a zone file (RFC 9636), so this wraps it in a file that holds nothing else.
func fromRule(rule string) (*time.Location, error) {
	const reservedBytes, zoneRecordBytes = 15, 6
	block := append([]byte("TZif2"), make([]byte, reservedBytes)...)
	// The numbers of UT flags, standard flags, leap seconds, transitions, zones and bytes of names.
	for _, count := range []int{0, 0, 0, 0, 1, len(unread) + 1} {
		block = binary.BigEndian.AppendUint32(block, uint32(count))
	}
	block = slices.Concat(block, make([]byte, zoneRecordBytes), []byte(unread+"\x00"))
	// A file has its data twice, for 32-bit and for 64-bit times.
	zone, err := time.LoadLocationFromTZData(rule, slices.Concat(block, block, []byte("\n"+rule+"\n")))
	if err != nil {
		return nil, err
	}
	if name, _ := time.Now().In(zone).Zone(); name == unread || !isRule(rule) {
		return nil, errors.New("it is no POSIX rule")
	}
	return zone, nil
}

// isRule refuses what Go would read as a rule though it is a misspelt name: "Etc/GTM+5", "Europe/Kyiv2".
func isRule(rule string) bool {
	zones, _, _ := strings.Cut(rule, ",")
	return !strings.ContainsAny(zones, "/_ ")
}
