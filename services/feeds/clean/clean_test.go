package clean

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func TestNumbers(t *testing.T) {
	for text, want := range map[string]float64{
		"-36.98": -36.98, "$1,234.50": 1234.5, "1.234,5 €": 1234.5, "1\u00a0234,5": 1234.5, "1'234.5": 1234.5, "12,34,567.5": 1234567.5, "1,234,567": 1234567,
		"(12)": -12, "12-": -12, "\u22123,5": -3.5, "-$4": -4, "$-4": -4, "USD 7": 7, "21.5 °C": 21.5, "2.3 m": 2.3, "85%": 85, "1.5E+3": 1500, "0,125": 0.125, ".5": 0.5, "１２": 12,
		"5 USD-": -5, "3.50-€": -3.5, "12,-": 12, "CHF 12.-": 12, "R$ 4": 4, "3 mm": 3, "2 m²": 2,
	} {
		if got, err := Number(text, ""); got != want || err != nil {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "n/a", "NaN", "inf", "0x10", "1e999", "about 5", "<5", "1.2M", "5 million", "1,234", "1-2", "1,2,3", "--5", "12 34", "#DIV/0!", "1_000",
		"2 mil", "2 millions", "5 Tsd.", "2MM", "3万", "1½", "10³", "8.00 DR", "S1"} {
		if got, err := Number(text, ""); err == nil {
			t.Errorf("%q is read as %v", text, got)
		}
	}
	if got, err := Number("25.56", Comma); err == nil {
		t.Errorf("a point among decimal commas is read as %v", got)
	}
}

func TestTimes(t *testing.T) {
	zone, _ := time.LoadLocation("Europe/Madrid")
	for want, spellings := range map[string][]string{
		"2024-01-30T23:00:00Z": {"2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "31 Jan 2024", "January 31, 2024", "31-Jan-24", "20240131", "1706655600", "1706655600000",
			"31st January 2024", "2024-01-30 24:00"},
		"2024-01-31T13:05:00Z": {"2024-01-31 14:05", "2024-01-31T13:05:00Z", "2024-01-31 18:35:00+0530", "1/31/2024 2:05 pm", "2024-01-31 13:05:00 UTC", "Wed, 31 Jan 2024 13:05:00 GMT",
			"1/31/2024 2:05 p.m.", "2024-01-31 14:05:00 +0100 CET", "Jan 31, 2024 3:05 PM GMT+2", "31 Jan 2024 09:35 UTC-3:30", "Wednesday, 31 January 2024 14:05"},
	} {
		for _, text := range spellings {
			if got, err := Time(text, "", zone); err != nil || got.UTC().Format(time.RFC3339) != want {
				t.Errorf("%q gives %v, %v", text, got, err)
			}
		}
	}
	for text, cause := range map[string]string{
		"01/02/2024": "day-first", "24-01-31": "day-first", "2024-02-30": "not a date", "Total": "not a date", "2024-03-31 02:30": "clocks", "Wed, 31 Jan 2024 13:05:00 IST": "offset",
	} {
		if got, err := Time(text, "", zone); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func TestTheRepeatedHourLosesNoReading(t *testing.T) {
	zone, _ := time.LoadLocation("Europe/Madrid")
	for clocks, step := range map[string]time.Duration{"01:30 02:00 02:30 02:00 02:30 03:00": 30 * time.Minute, "03:00 02:30 02:00 02:30 02:00 01:30": -30 * time.Minute} {
		var rows []Raw
		for clock := range strings.FieldsSeq(clocks) {
			rows = append(rows, Raw{Time: "2024-10-27 " + clock, Value: "1"})
		}
		readings := Read(rows, Format{}, zone)
		for i, r := range readings[1:] {
			if r.At.Sub(readings[i].At) != step {
				t.Errorf("%v follows %v", r.At, readings[i].At)
			}
		}
	}
}
