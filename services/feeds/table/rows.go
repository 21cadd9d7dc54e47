package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	longestLine = 256 << 10
	lineRoom    = longestLine + len("\r\n")
	sampleSize  = 64 << 10
)

// row is one record. Its cells are valid until the next is read.
type row struct {
	line  int
	cells []string
	fault string // why it cannot be split into cells
}

func (r row) cell(column int) string {
	if column == none || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

func (r row) clone() row {
	r.cells = slices.Clone(r.cells)
	return r
}

// rows is a file's records, the header among them. Empty ones are left out.
type rows interface {
	next() (row, error)
	io.Closer
}

// open tells the formats apart by their content. kind names the one found.
func open(options Options) (_ rows, kind string, err error) {
	// Checked first, because opening a pipe would wait for its writer.
	if info, err := os.Stat(options.File); err != nil {
		return nil, "", errors.Unwrap(err)
	} else if !info.Mode().IsRegular() {
		return nil, "", errors.New("it is not an ordinary file")
	}
	file, err := os.Open(options.File)
	if err != nil {
		return nil, "", errors.Unwrap(err)
	}
	text := &lines{Closer: file, whole: options.Growing, reader: bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), lineRoom)}
	head, _ := text.reader.Peek(sampleSize)
	start := bytes.TrimSpace(head)
	for isRemark(string(start[:min(len(start), 3)])) {
		start = bytes.TrimSpace(bytes.TrimLeftFunc(start, func(r rune) bool { return !endsLine(r) }))
	}
	switch {
	case bytes.HasPrefix(head, []byte("SQLite format 3\x00")):
		_ = file.Close()
		return openSQLite(options)
	case bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		err = errors.New("it is a workbook or an archive: save the sheet as CSV")
	case bytes.IndexByte(head, 0) >= 0:
		err = errors.New("it is not text: save it as CSV in UTF-8")
	case bytes.HasPrefix(start, []byte("[")) && bytes.HasSuffix(bytes.TrimSpace(start[:max(0, bytes.IndexAny(start, "{"))]), []byte("[")):
		err = errors.New("it is one JSON array: write one object on each line, as `jq -c '.[]'` does")
	case bytes.HasPrefix(start, []byte("{")):
		return newJSONLines(text, string(head), options), "JSON Lines", nil
	default:
		separator := findSeparator(string(head))
		return &delimited{lines: text, separator: separator}, separatorNames[separator], nil
	}
	_ = file.Close()
	return nil, "", err
}

// isRemark finds a comment, or the fence that text copied from a Markdown page has around it.
func isRemark(line string) bool {
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "```")
}

func endsLine(r rune) bool { return r == '\n' || r == '\r' }

// lines splits text at LF, CRLF or CR.
type lines struct {
	io.Closer
	reader *bufio.Reader
	number int
	whole  bool // a last line without its end is still being written
}

// peek gives the next line, and its length with its end.
func (l *lines) peek() (line []byte, size int, err error) {
	for want := min(max(l.reader.Buffered(), 1), 256); ; want = min(want*4, lineRoom) {
		ahead, err := l.reader.Peek(want)
		end := bytes.IndexByte(ahead, '\n')
		if end < 0 {
			end = len(ahead)
		}
		if cr := bytes.IndexByte(ahead[:end], '\r'); cr >= 0 && cr < end-1 {
			return ahead[:cr], cr + 1, nil
		}
		switch {
		case end < len(ahead):
			return bytes.TrimSuffix(ahead[:end], []byte("\r")), end + 1, nil
		case errors.Is(err, io.EOF) && end > 0 && !l.whole:
			return bytes.TrimSuffix(ahead, []byte("\r")), end, nil
		case err != nil:
			return nil, 0, err
		case want == lineRoom:
			return nil, 0, fmt.Errorf("line %d is longer than %d KB", l.number+1, longestLine>>10)
		}
	}
}

func (l *lines) skip(size, count int) {
	_, _ = l.reader.Discard(size)
	l.number += count
}

var separatorNames = map[string]string{",": "CSV", ";": semicolons, "\t": "CSV with tabs", "|": "CSV with bars", " ": "columns with spaces"}

const semicolons = "CSV with semicolons"

// findSeparator takes the first that most lines have. The comma comes late, since it is also in numbers and dates.
func findSeparator(head string) string {
	var sample []string
	for line := range strings.FieldsFuncSeq(head, endsLine) {
		if hint, found := strings.CutPrefix(strings.Trim(line, `"`), "sep="); found && separatorNames[hint] != "" {
			return hint
		}
		if strings.ContainsAny(line, "0123456789") && line[0] != '#' {
			var unquoted strings.Builder
			for i, part := range strings.Split(line, `"`) {
				if i%2 == 0 {
					unquoted.WriteString(part)
				}
			}
			sample = append(sample, strings.Trim(unquoted.String(), " "))
		}
	}
	best, most := ",", 0
	for _, separator := range []string{"\t", ";", "|", ",", " "} {
		having := 0
		for _, line := range sample {
			if strings.Contains(line, separator) {
				having++
			}
		}
		// Titles and times have spaces too, so those count only if the file does not end with another separator.
		if 2*having > 3*most && (separator != " " || !strings.Contains(sample[len(sample)-1], best)) {
			best, most = separator, having
		}
	}
	return best
}

type delimited struct {
	*lines
	separator string
	cells     []string
	quoted    bufio.Reader
	comments  []string // the first few, which may name the zone
}

func (d *delimited) next() (row, error) {
	for {
		line, size, err := d.peek()
		if err != nil {
			return row{}, err
		}
		number, text, count := d.number+1, string(line), 1
		d.cells = d.cells[:0]
		switch {
		case strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "```"):
			if len(d.comments) < sampleRows {
				d.comments = append(d.comments, text)
			}
		case strings.Contains(text, `"`):
			size, count = d.unquote(text, size)
		case d.separator == " ":
			d.cells = strings.Fields(text)
		default:
			for cell := range strings.SplitSeq(text, d.separator) {
				d.cells = append(d.cells, cell)
			}
		}
		d.skip(size, count)
		empty := true
		for i, cell := range d.cells {
			d.cells[i] = strings.TrimSpace(cell)
			empty = empty && d.cells[i] == ""
		}
		if !empty {
			return row{line: number, cells: d.cells}, nil
		}
	}
}

// unquote lets a quoted cell run over several lines only if it is properly
// closed, so that one stray quote cannot swallow the rows after it.
func (d *delimited) unquote(line string, size int) (used, lines int) {
	if strings.Count(line, `"`)%2 == 1 {
		ahead, _ := d.reader.Peek(size + 4096)
		reader := d.csv(bytes.NewReader(ahead))
		if cells, err := reader.Read(); err == nil {
			d.cells, used = cells, int(reader.InputOffset())
			return used, max(1, bytes.Count(ahead[:used], []byte("\n")))
		}
	}
	reader := d.csv(strings.NewReader(line))
	reader.LazyQuotes = true
	d.cells, _ = reader.Read() // with lazy quotes, a line that is not empty cannot fail
	return size, 1
}

func (d *delimited) csv(text io.Reader) *csv.Reader {
	d.quoted.Reset(text) // one buffer serves every row
	reader := csv.NewReader(&d.quoted)
	reader.Comma, reader.TrimLeadingSpace = rune(d.separator[0]), d.separator != "\t"
	return reader
}
