package wallclock

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAPOSIXRuleGivesItsZonesTimes(t *testing.T) {
	for rule, name := range map[string]string{
		"JST-9": "Asia/Tokyo", ":JST-9": "Asia/Tokyo", "IST-5:30": "Asia/Kolkata", "<-03>3": "America/Sao_Paulo", "UTC+2": "Etc/GMT+2",
		"CET-1CEST,M3.5.0,M10.5.0/3": "Europe/Paris", "AEST-10AEDT,M10.1.0,M4.1.0/3": "Australia/Sydney", "AST4ADT": "America/Halifax",
	} {
		t.Setenv("TZ", rule)
		want, _ := time.LoadLocation(name)
		got := Zone()
		for at := time.Date(2025, 1, 1, 0, 30, 0, 0, time.UTC); at.Year() < 2027; at = at.Add(time.Hour) {
			if at.In(got).Format(time.RFC3339) != at.In(want).Format(time.RFC3339) {
				t.Fatalf("%s gives %v, and %s %v", rule, at.In(got), name, at.In(want))
			}
		}
		if alarm := time.Date(2026, 7, 1, 7, 0, 0, 0, got); !alarm.Equal(time.Date(2026, 7, 1, 7, 0, 0, 0, want)) || Check() != nil {
			t.Errorf("%s: seven o'clock is %v; %v", rule, alarm, Check())
		}
	}
}

func TestAnUnknownZoneIsRefusedByName(t *testing.T) {
	notAZone := filepath.Join(t.TempDir(), "notes")
	if err := os.WriteFile(notAZone, []byte("London"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, setting := range []string{"Europe/Londn", "Tokyo", "JST", "+09:00", "9", "Etc/GTM+5", "CET-1CEST,M13.5.0,M10.5.0", "/no/such/file", notAZone} {
		t.Setenv("TZ", setting)
		if err := Check(); err == nil || !strings.Contains(err.Error(), setting) {
			t.Errorf("%s: %v", setting, err)
		}
	}
}
