package table

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"pipit/services/feeds/clean"
)

func file(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// read gives "DATE=VALUE" for each row, or "!" for one that would be quarantined.
func read(options Options, after Mark) (string, Mark, error) {
	r, err := Open(options, after)
	if err != nil {
		return "", after, err
	}
	defer r.Close()
	var all []string
	for {
		raw, err := r.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(all, " "), r.Mark, nil
		} else if err != nil {
			return "", after, err
		}
		reading := clean.Read([]clean.Raw{raw}, r.Format, time.UTC)[0]
		if all = append(all, fmt.Sprint(reading.At.Format("0102"), "=", reading.Number)); reading.Fault != "" {
			all[len(all)-1] = "!"
		}
	}
}

const plain, want = "date,price\n2024-01-02,1234.5\n2024-01-31,-7\n", "0102=1234.5 0131=-7"

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(plain, ",", "\t"))
	for name, content := range map[string]string{
		"plain": plain, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"), "CR": strings.ReplaceAll(plain, "\n", "\r"), "UTF-16": utf16,
		"no header":         "2024-01-02,1234.5\n2024-01-31,-7",
		"German":            "sep=;\nÖlpreis 2024;\n\nDatum;Preis\n;EUR\n02.01.2024;1.234,5\n;\n31.01.2024;-7\n",
		"American":          "Exported,2024-02-01\nPrice,Date\n\"$1,234.50\",1/2/2024\n($7.00),1/31/2024\n",
		"day first, bare":   "02/01/2024;1234,5\n31/01/2024;-7\n",
		"a quote's prices":  "Date,Open,Close,Volume\n\"Jan 2, 2024\",1,1234.5,9\n\"Jan 31, 2024\",2,-7,9\n",
		"spreadsheet days":  "Date,Level\n45293,1234.5\n45322,-7\n",
		"remarks":           "date,note,level\n2024-01-02,\"two\nlines\",1234.5\n2024-01-31,5\" pipe,-7\n",
		"a stray quote":     "date,level,note\n2024-01-02,1234.5,\"oops\n2024-01-31,-7,fine\n",
		"pandas":            ",date,level\n0,2024-01-02,1234.5\n1,2024-01-31,-7\n",
		"joined":            "date,price\n2024-01-02,1234.5\ndate,price\n2024-01-31,-7\n",
		"pasted JSON Lines": "```\n// saved\n" + `{"ts":1704153600,"v":1234.5},` + "\n" + `{"ts":1706659200,"v":-7},` + "\n```\n",
		"JSON Lines":        `{"id":1,"ts":1704153600,"room":{"temp":1234.5}}` + "\n\n" + `{"id":2,"room":{"temp":"-7"},"ts":1706659200}`,
	} {
		if got, _, err := read(Options{File: file(t, content)}, Mark{}); got != want {
			t.Errorf("%s gives %q, %v", name, got, err)
		}
	}
}

func TestDoubtsAreNamedAndOptionsSettleThem(t *testing.T) {
	for _, c := range []struct {
		content, names, then string
		options              Options
	}{
		{"d,v\n01/02/2024,1\n01/03/2024,2\n", `"01/02/2024" on line 2`, "0201=1 0301=2", Options{Format: clean.Format{Dates: clean.DayFirst}}},
		{"d;v\n2024-01-02;1,234\n", "--decimal", "0102=1.234", Options{Format: clean.Format{Decimal: clean.Comma}}},
		{"d;v\n2024-01-02;1.234\n", "--decimal", "0102=1234", Options{Format: clean.Format{Decimal: clean.Comma}}},
		{"d,in,out\n2024-01-02,1,2\n", `"in", "out"`, "0102=2", Options{Column: "OUT"}},
		{"d,coin,v\n2024-01-02,a,1\n2024-01-02,b,2\n2024-01-03,a,3\n2024-01-03,b,4\n", "--where", "0102=2 0103=4", Options{Where: "coin=b"}},
		{"d,id,value\n2024-01-02,7,1\n2024-01-02,8,2\n2024-01-03,7,3\n2024-01-03,8,4\n", `--where "id=7"`, "0102=2 0103=4", Options{Where: "id=8"}},
		{"d\tv\n2024-01-02\t1.234\n2024-01-03\t987\n", "--decimal", "0102=1234 0103=987", Options{Format: clean.Format{Decimal: clean.Comma}}},
		{"d,v\n2024-01-02,1,5\n2024-01-03,2,5\n", "3 cells under 2 names", "", Options{}},
	} {
		c.options.File = file(t, c.content)
		if _, _, err := read(Options{File: c.options.File}, Mark{}); err == nil || !strings.Contains(err.Error(), c.names) {
			t.Errorf("%q gives %v", c.content, err)
		}
		if got, _, err := read(c.options, Mark{}); got != c.then {
			t.Errorf("%q gives %q, %v once settled", c.content, got, err)
		}
	}
}

func TestEvidenceFarDownSettlesTheDates(t *testing.T) {
	got, _, err := read(Options{File: file(t, "date,time,v\n"+strings.Repeat("01/01/2024,10:00,1\n", 500)+"01/02/2024,10:00,1\n"+"13/02/2024,10:00,2\n")}, Mark{})
	if !strings.HasSuffix(got, " 0201=1 0213=2") {
		t.Errorf("it gives %q, %v", got[max(0, len(got)-20):], err)
	}
}

func TestBadRowsAreKept(t *testing.T) {
	got, _, err := read(Options{File: file(t, "date,v\n2024-01-01,n/a\n2024-01-02,1\n2024-01-03,1,234.5\n2024-01-04,2\n2024-01-05,3\nTotal,6\n")}, Mark{})
	if got != "! 0102=1 ! 0104=2 0105=3 !" {
		t.Errorf("it gives %q, %v", got, err)
	}
}

func TestAMarkHoldsOnlyWhileEarlierRowsDo(t *testing.T) {
	_, mark, _ := read(Options{File: file(t, plain+"2024-02-01,1"), Growing: true}, Mark{})
	if got, _, err := read(Options{File: file(t, plain+"2024-02-01,15\n")}, mark); got != "0201=15" {
		t.Errorf("after an append it gives %q, %v", got, err)
	}
	if got, _, err := read(Options{File: file(t, strings.Replace(plain, "-7", "-8", 1))}, mark); got != "0102=1234.5 0131=-8" {
		t.Errorf("after a correction it gives %q, %v", got, err)
	}
}

func TestSQLite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log?.db")
	db, _ := sql.Open("sqlite", "file:"+strings.ReplaceAll(path, "?", "%3F"))
	defer db.Close()
	if _, err := db.Exec(`CREATE TABLE other (x); CREATE TABLE "a ""log" (id INTEGER PRIMARY KEY, at DATETIME, level REAL);
		INSERT INTO "a ""log" VALUES (1, '2024-01-02 00:00:00', 1234.5), (2, '2024-01-31 00:00:00', -7), (3, '2024-02-01', NULL)`); err != nil {
		t.Fatal(err)
	}
	if _, _, err := read(Options{File: path}, Mark{}); err == nil || !strings.Contains(err.Error(), "--table") {
		t.Errorf("with two tables it gives %v", err)
	}
	if got, _, err := read(Options{File: path, Table: `a "log`}, Mark{}); got != want+" !" {
		t.Errorf("it gives %q, %v", got, err)
	}
}

func TestSQLitesOwnClockIsInUTC(t *testing.T) {
	user := time.FixedZone("", 2*3600)
	for _, c := range []struct {
		column    string
		zoneGiven bool
		hour      int
	}{
		{"DEFAULT CURRENT_TIMESTAMP", false, 12},
		{"DEFAULT (datetime('now'))", false, 12},
		{"DEFAULT (datetime('now', 'localtime'))", false, 10},
		{"DEFAULT CURRENT_TIMESTAMP", true, 10},
		{"", false, 10},
	} {
		path := filepath.Join(t.TempDir(), "log.db")
		db, _ := sql.Open("sqlite", path)
		_, err := db.Exec(`CREATE TABLE log (at TEXT ` + c.column + `, level REAL); INSERT INTO log VALUES ('2024-01-02 12:00:00', 1.5)`)
		if err := errors.Join(err, db.Close()); err != nil {
			t.Fatal(err)
		}
		r, err := Open(Options{File: path, ZoneGiven: c.zoneGiven}, Mark{})
		if err != nil {
			t.Fatal(err)
		}
		raw, err := r.Next()
		r.Close()
		if at := clean.Read([]clean.Raw{raw}, r.Format, user)[0].At.UTC(); err != nil || at.Hour() != c.hour {
			t.Errorf("%+v gives %v, %v", c, at, err)
		}
	}
}

func TestThingsListedOneAfterAnotherAreNotMixed(t *testing.T) {
	series := func(label string, from, count int) string {
		var rows strings.Builder
		for i := range count {
			fmt.Fprintf(&rows, "%s,%d,1.5\n", label, 1700000000+from+i)
		}
		return rows.String()
	}
	const header = "symbol,time,close\n"
	for _, rows := range []string{series("A", 0, 400) + series("B", 0, 400), series("1", 0, 30_000) + series("2", 25_000, 6000)} {
		if _, _, err := read(Options{File: file(t, header+rows)}, Mark{}); err == nil || !strings.Contains(err.Error(), "--where") {
			t.Errorf("%.20q gives %v", rows, err)
		}
	}
	renamed := file(t, header+series("old", 0, 400)+series("new", 400, 400))
	if _, _, err := read(Options{File: renamed}, Mark{}); err == nil || !strings.Contains(err.Error(), `--where "symbol=*"`) {
		t.Errorf("a renamed one gives %v", err)
	}
	if _, mark, err := read(Options{File: renamed, Where: "symbol=*"}, Mark{}); mark.Rows != 800 {
		t.Errorf("taken for one, it gives %d rows, %v", mark.Rows, err)
	}
	// Neither end of this long file shows the second thing.
	hidden := file(t, header+series("A", 0, 40_000)+series("B", 0, 3)+series("A", 40_000, 40_000))
	if got, _, err := read(Options{File: hidden}, Mark{}); strings.Count(got, "!") != 3 {
		t.Errorf("%d rows of another thing are rejected, %v", strings.Count(got, "!"), err)
	}
}

func TestATableFarDownIsNotMixedIn(t *testing.T) {
	var hourly strings.Builder
	for i := range outlinedRows + 10 {
		fmt.Fprintf(&hourly, "%s,1\n", time.Date(2020, 1, 1, i, 0, 0, 0, time.UTC).Format("2006-01-02T15:04"))
	}
	tables := "time,temp\n" + hourly.String() + "\ntime,rain\n2020-01-02,7\n2020-01-03,8\n"
	for _, c := range []struct{ above, column, ending string }{
		{"", "", "=1 ! ! !"}, {"", "rain", "0102=7 0103=8"}, {"latitude,longitude\n48.1,11.6\n\n", "", "=1 0221=1"},
	} {
		if got, _, err := read(Options{File: file(t, c.above+tables), Column: c.column}, Mark{}); !strings.HasSuffix(got, c.ending) {
			t.Errorf("%q and column %q give %q, %v", c.above, c.column, got[max(0, len(got)-30):], err)
		}
	}
}

func TestALongPreamble(t *testing.T) {
	if got, _, err := read(Options{File: file(t, strings.Repeat("a line of the licence\n", 3*sampleRows)+plain)}, Mark{}); got != want {
		t.Errorf("it gives %q, %v", got, err)
	}
}

func TestYearsAndMonthsAreNotUnixTimes(t *testing.T) {
	for content, want := range map[string]string{
		"Date,GDP\n2019,1\n2020,2\n": "0101=1 0101=2", "Month,Sales\n202402,1\n202403,2\n202413,3\n": "0201=1 0301=2 !", "year,v\n2023.5,1\n": "0702=1",
	} {
		r, err := Open(Options{File: file(t, content)}, Mark{})
		if err != nil {
			t.Fatal(err)
		}
		r.Close()
		if got, _, _ := read(r.options, Mark{}); got != want || r.Format.Dates == "" {
			t.Errorf("%q gives %q as %q", content, got, r.Format.Dates)
		}
	}
}

func TestAnotherUnitIsNoReading(t *testing.T) {
	got, _, err := read(Options{File: file(t, "date,v\n2024-01-01,5 km\n2024-01-02,800 m\n2024-01-03,6km\n2024-01-04,7\n2024-01-05,1e1 KM*\n")}, Mark{})
	if got != "0101=5 ! 0103=6 0104=7 0105=10" {
		t.Errorf("it gives %q, %v", got, err)
	}
}

func TestTheLongestLine(t *testing.T) {
	withLine := func(size int) string {
		return "date,v,note\r\n2024-01-02,1," + strings.Repeat("a", size-len("2024-01-02,1,")) + "\r\n"
	}
	if got, _, err := read(Options{File: file(t, withLine(longestLine))}, Mark{}); got != "0102=1" {
		t.Errorf("at the limit it gives %q, %v", got, err)
	}
	if _, _, err := read(Options{File: file(t, withLine(longestLine+1))}, Mark{}); err == nil || !strings.Contains(err.Error(), "line 2 is longer than 256 KB") {
		t.Errorf("past it it gives %v", err)
	}
}
