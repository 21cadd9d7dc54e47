// Package span reads lengths of time as they are typed: Go's, and days and weeks too.
package span

import (
	"fmt"
	"strings"
	"time"
)

// Parse reads "90s", "1h30m", "7d", "2w" or "0".
func Parse(text string) (time.Duration, error) {
	written, hours := text, time.Duration(1)
	for unit, inHours := range map[string]time.Duration{"d": 24, "w": 7 * 24} {
		if count, found := strings.CutSuffix(text, unit); found && strings.Trim(count, "0123456789.") == "" {
			written, hours = count+"h", inHours
		}
	}
	length, err := time.ParseDuration(written)
	if err != nil || length < 0 || length*hours/hours != length {
		return 0, fmt.Errorf(`%q is not a length of time: write it like 90s, 5m, 2h or 7d`, text)
	}
	return length * hours, nil
}
