package feeds

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"time"

	"pipit/services/feeds/clean"
	"pipit/services/feeds/table"
)

// A message is a line of JSON, which `sqlite3` can show, and then any readings in binary.

// batchSize is the most readings in a message.
const batchSize = 4096

// job asks an acquiring agent to poll its feed, or to import a file.
type job struct {
	Import int64       `json:",omitempty"`
	Source []byte      `json:",omitempty"` // the import's
	Mark   *table.Mark `json:",omitempty"` // how far earlier steps have read
}

// batch heads readings on their way through clean, validate and order.
type batch struct {
	Import   int64 `json:",omitempty"`
	Live     bool  `json:",omitempty"` // it is news, not history, and may raise an alert
	More     bool  `json:",omitempty"` // more of the same file follows
	Format   clean.Format
	Zone     string
	Min, Max *float64 `json:",omitempty"`
	// DropBefore is the retention's order to delete what is older.
	DropBefore *int64 `json:",omitempty"`
}

// change tells the transform agent and the analysers which part of a series is new.
type change struct {
	From, Through int64
	LiveFrom      int64 // readings from here on are news; series.End if none is
}

// news heads what the alerts agent is sent: live readings, or anomalies as
// pairs of the reading before and the reading. With neither, a silence may be due.
type news struct {
	Anomalies bool `json:",omitempty"`
}

func pack(head any) []byte {
	encoded, _ := json.Marshal(head) // these structs hold nothing that JSON cannot
	return append(encoded, '\n')
}

func unpack[Head any](body []byte) (head Head, rest []byte, err error) {
	line, rest, _ := bytes.Cut(body, []byte("\n"))
	return head, rest, json.Unmarshal(line, &head)
}

var errDamaged = errors.New("the message is damaged")

const longestText = 256

func appendRaw(data []byte, raw clean.Raw) []byte {
	if len(raw.Time) > longestText || len(raw.Value) > longestText {
		raw.Time, raw.Value = raw.Time[:min(len(raw.Time), longestText)], raw.Value[:min(len(raw.Value), longestText)]
		if raw.Fault == "" {
			raw.Fault = "the text is too long for a time or a number"
		}
	}
	data = binary.AppendUvarint(data, uint64(raw.Line))
	for _, text := range [...]string{raw.Time, raw.Value, raw.Fault} {
		data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
	}
	return data
}

// noTime stands for a time that could not be read.
const noTime = math.MinInt64

func appendReading(data []byte, r clean.Reading) []byte {
	at := int64(noTime)
	if !r.At.IsZero() {
		at = r.At.UnixMicro()
	}
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(appendRaw(data, r.Raw), uint64(at)), math.Float64bits(r.Number))
}

// decoder slices its texts from one copy of the message.
type decoder struct {
	data    []byte
	text    string
	at      int
	damaged bool
}

func (d *decoder) take(size uint64) (from, to int) {
	if size > uint64(len(d.data)-d.at) {
		d.damaged = true
		return 0, 0
	}
	d.at += int(size)
	return d.at - int(size), d.at
}

func (d *decoder) count() uint64 {
	value, size := binary.Uvarint(d.data[d.at:])
	d.damaged = d.damaged || size <= 0
	d.at += max(size, 0)
	return value
}

func (d *decoder) string() string {
	from, to := d.take(d.count())
	return d.text[from:to]
}

func (d *decoder) word() uint64 {
	if from, _ := d.take(8); !d.damaged {
		return binary.LittleEndian.Uint64(d.data[from:])
	}
	return 0
}

func (d *decoder) raw() clean.Raw {
	return clean.Raw{Line: int(d.count()), Time: d.string(), Value: d.string(), Fault: d.string()}
}

func (d *decoder) reading() clean.Reading {
	r := clean.Reading{Raw: d.raw()}
	if at := int64(d.word()); at != noTime {
		r.At = time.UnixMicro(at).UTC()
	}
	r.Number = math.Float64frombits(d.word())
	return r
}

func unpackBatch[Row any](body []byte, next func(*decoder) Row) (head batch, rows []Row, err error) {
	head, data, err := unpack[batch](body)
	rows = make([]Row, 0, min(batchSize, len(data)/8))
	for d := (&decoder{data: data, text: string(data)}); err == nil && d.at < len(data); {
		if rows = append(rows, next(d)); d.damaged {
			err = errDamaged
		}
	}
	return head, rows, err
}
