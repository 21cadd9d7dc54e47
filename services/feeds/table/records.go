package table

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"pipit/services/platform/sqlite"
)

const mostKeys = 64

// jsonLines gives the paths that the first lines have as a header, and then each line's values.
type jsonLines struct {
	*lines
	paths []string
	cells []string
}

func newJSONLines(text *lines, head string, options Options) *jsonLines {
	j := &jsonLines{lines: text}
	var collect func(prefix string, object gjson.Result)
	collect = func(prefix string, object gjson.Result) {
		object.ForEach(func(key, value gjson.Result) bool {
			if path := prefix + gjson.Escape(key.String()); value.IsObject() && strings.Count(prefix, ".") < 3 {
				collect(path+".", value)
			} else if !slices.Contains(j.paths, path) {
				j.paths = append(j.paths, path)
			}
			return len(j.paths) < mostKeys
		})
	}
	for line := range strings.FieldsFuncSeq(head, endsLine) {
		if object := gjson.Parse(line); object.IsObject() && gjson.Valid(strings.TrimRight(line, ", \t")) {
			collect("", object)
		}
	}
	for _, path := range []string{options.Time, options.Column} {
		if path != "" && !slices.Contains(j.paths, path) && gjson.Get(head, path).Exists() {
			j.paths = append(j.paths, path)
		}
	}
	return j
}

func (j *jsonLines) next() (row, error) {
	if j.cells == nil {
		if len(j.paths) == 0 {
			return row{}, errors.New("no line is a whole JSON object: write one on each line, as `jq -c` does")
		}
		j.cells = slices.Clone(j.paths)
		return row{cells: j.cells}, nil
	}
	for {
		line, size, err := j.peek()
		if err != nil {
			return row{}, err
		}
		text := strings.TrimSuffix(strings.TrimSpace(string(line)), ",") // as lines cut from an array have
		if j.skip(size, 1); text == "" || isRemark(text) {
			continue
		}
		if !gjson.Valid(text) {
			return row{line: j.number, cells: []string{text}, fault: "the line is not JSON"}, nil
		}
		for i, path := range j.paths {
			j.cells[i] = gjson.Get(text, path).String()
		}
		return row{line: j.number, cells: j.cells}, nil
	}
}

// sqliteTable gives the columns' names as a header, and then each row.
type sqliteTable struct {
	db     *sql.DB
	rows   *sql.Rows
	named  bool
	number int
	values []any
	cells  []string
	inUTC  []bool // by column
}

// stampedColumns finds the columns that SQLite fills from its own clock, which gives UTC and does not say so.
const stampedColumns = `SELECT name FROM pragma_table_info(?)
	WHERE (dflt_value LIKE '%current_timestamp%' OR dflt_value LIKE '%''now''%') AND dflt_value NOT LIKE '%localtime%'`

// markedAsUTC adds the zone to a date and time that has none.
func markedAsUTC(text string) string {
	if _, err := time.Parse(time.DateTime, strings.Replace(text, "T", " ", 1)); err != nil {
		return text
	}
	return text + "Z"
}

func openSQLite(options Options) (_ rows, kind string, err error) {
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: options.File, RawQuery: "mode=ro&_pragma=busy_timeout(5000)"}).String())
	if err != nil {
		return nil, "", err
	}
	defer func() {
		if err != nil {
			_ = db.Close()
		}
	}()
	names, err := selectNames(db, `SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`)
	if err != nil {
		return nil, "", err
	}
	chosen := slices.IndexFunc(names, func(name string) bool {
		return strings.EqualFold(name, options.Table) || options.Table == "" && len(names) == 1
	})
	if chosen < 0 {
		return nil, "", fmt.Errorf("say which table with --table; it has %q", names)
	}
	t := &sqliteTable{db: db}
	if t.cells, err = selectNames(db, `SELECT name FROM pragma_table_info(?)`, names[chosen]); err != nil {
		return nil, "", err
	}
	stamped, err := selectNames(db, stampedColumns, names[chosen])
	if err != nil {
		return nil, "", err
	}
	var columns []string
	for _, name := range t.cells {
		t.inUTC = append(t.inUTC, slices.Contains(stamped, name) && !options.ZoneGiven)
		// The plus hides the declared type, for which the driver would read a time as UTC.
		columns, t.values = append(columns, "+"+identifier(name)), append(t.values, new(any))
	}
	t.rows, err = db.Query("SELECT " + strings.Join(columns, ", ") + " FROM " + identifier(names[chosen]))
	return t, "SQLite table " + names[chosen], err
}

func identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func selectNames(db *sql.DB, query string, args ...any) ([]string, error) {
	return sqlite.Select(context.Background(), db, func(name *string) []any { return []any{name} }, query, args...)
}

func (t *sqliteTable) next() (_ row, err error) {
	if !t.named {
		t.named = true
		return row{cells: t.cells}, nil
	}
	if !t.rows.Next() {
		if err := t.rows.Err(); err != nil {
			return row{}, err
		}
		return row{}, io.EOF
	}
	err = t.rows.Scan(t.values...)
	for i, value := range t.values {
		switch value := (*value.(*any)).(type) {
		case int64:
			t.cells[i] = strconv.FormatInt(value, 10)
		case float64:
			t.cells[i] = strconv.FormatFloat(value, 'f', -1, 64)
		case string:
			t.cells[i] = strings.TrimSpace(value)
			if t.inUTC[i] {
				t.cells[i] = markedAsUTC(t.cells[i])
			}
		default:
			t.cells[i] = ""
		}
	}
	t.number++
	return row{line: t.number, cells: t.cells}, err
}

func (t *sqliteTable) Close() error { return errors.Join(t.rows.Close(), t.db.Close()) }
