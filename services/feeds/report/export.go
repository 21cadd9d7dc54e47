package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/series"
)

// Extensions has each format's ending for a file name.
func Extensions() map[string]string {
	return map[string]string{"markdown": ".md", "html": ".html", "csv": ".csv", "json": ".json"}
}

// Document writes reports, which must have their charts, in any format.
func Document(w io.Writer, format string, reports []*feedsv1.Report) error {
	var text strings.Builder
	switch format {
	case "csv":
		return figuresCSV(w, reports)
	case "json":
		encoded := []json.RawMessage{}
		for _, r := range reports {
			encoded = append(encoded, reportJSON(r))
		}
		return json.NewEncoder(w).Encode(map[string]any{"reports": encoded})
	case "html":
		text.WriteString(`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Feeds</title>
<style>:root{color-scheme:light dark}body{font:1rem/1.5 sans-serif;max-width:40rem;margin:auto;padding:1rem}</style>
`)
		for _, r := range reports {
			fmt.Fprintf(&text, "<h1>%s</h1>\n%s\n<p>%s</p>\n", html.EscapeString(r.Name), r.SvgChart, strings.ReplaceAll(html.EscapeString(r.Summary), "\n\n", "</p>\n<p>"))
		}
	default:
		for _, r := range reports {
			fmt.Fprintf(&text, "# %s\n\n%s\n\n", markdown(r.Name), markdown(r.Summary))
			if r.TextChart != "" {
				fmt.Fprintf(&text, "```\n%s\n```\n\n", r.TextChart)
			}
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func markdown(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\`*_[]<>&~|#", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

func reportJSON(r *feedsv1.Report) []byte {
	r.TextChart, r.SvgChart, r.Chart = "", "", nil
	encoded, _ := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(r) // its times and texts are valid
	return encoded
}

// cell keeps text from being a formula in a spreadsheet. One that splits at
// semicolons or tabs would begin a new cell there, so those places count too.
func cell(text string) string {
	var safe strings.Builder
	begins := true
	for _, r := range text {
		if begins && strings.ContainsRune("=+-@＝＋－＠", r) {
			safe.WriteByte('\'')
		}
		safe.WriteRune(r)
		begins = strings.ContainsRune(",;\t\r\n", r) || begins && (r <= ' ' || r == '"')
	}
	return safe.String()
}

func number(value float64) string { return string(appendNumber(nil, value)) }

func appendNumber(to []byte, value float64) []byte {
	if size := max(value, -value); size >= 1e21 || size < 1e-7 && size > 0 {
		return strconv.AppendFloat(to, value, 'e', -1, 64)
	}
	return strconv.AppendFloat(to, value, 'f', -1, 64)
}

func figuresCSV(w io.Writer, reports []*feedsv1.Report) error {
	rows := [][]string{{"name", "unit", "count", "rejected", "last", "min", "max", "mean", "stddev"}}
	for _, r := range reports {
		row := []string{cell(r.Name), cell(r.Unit)}
		for _, figure := range []float64{float64(r.Count), float64(r.Rejected), r.Last, r.Min, r.Max, r.Mean, r.Stddev} {
			row = append(row, number(figure))
		}
		if r.Count == 0 {
			clear(row[4:])
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// Rejections writes quarantined rows as CSV.
func Rejections(w io.Writer, pages iter.Seq2[[]*feedsv1.Rejection, error]) error {
	table := csv.NewWriter(w)
	_ = table.Write([]string{"line", "time", "value", "reason"}) // Error reports a failed write
	for page, err := range pages {
		if err != nil {
			return err
		}
		for _, r := range page {
			_ = table.Write([]string{strconv.Itoa(int(r.Line)), cell(r.Time), cell(r.Value), cell(r.Reason)})
		}
	}
	table.Flush()
	return table.Error()
}

// Readings writes a series as CSV or, given its report, as JSON, a block at a time.
func Readings(w io.Writer, r *feedsv1.Report, blocks iter.Seq2[[]series.Point, error], zone *time.Location) error {
	text, end := []byte("time,value,return,after_gap\n"), ""
	marks, noReturn := [5]string{"", ",", ",", ",", "\n"}, ""
	if r != nil {
		text, end = fmt.Appendf(nil, `{"report":%s,"readings":[`, reportJSON(r)), "\n]}\n"
		marks, noReturn = [5]string{"\n" + `{"time":"`, `","value":`, `,"return":`, `,"after_gap":`, "}"}, "null"
	}
	begun := false
	for points, err := range blocks {
		if err != nil {
			return err
		}
		for _, p := range points {
			if begun && r != nil {
				text = append(text, ',')
			}
			begun = true
			at := time.UnixMicro(p.Time).In(zone)
			if _, offset := at.Zone(); offset%60 != 0 {
				at = at.UTC() // RFC 3339 cannot write the offsets that towns had before time zones
			}
			text = at.AppendFormat(append(text, marks[0]...), time.RFC3339Nano)
			text = append(appendNumber(append(text, marks[1]...), p.Value), marks[2]...)
			if p.HasReturn {
				text = appendNumber(text, p.Return)
			} else {
				text = append(text, noReturn...)
			}
			text = append(strconv.AppendBool(append(text, marks[3]...), p.AfterGap), marks[4]...)
		}
		if _, err := w.Write(text); err != nil {
			return err
		}
		text = text[:0]
	}
	_, err := w.Write(append(text, end...))
	return err
}
