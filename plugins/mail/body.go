package mail

import (
	"bytes"
	"cmp"
	"io"
	"mime"
	"net/url"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-message"

	"pipit/services/platform/plaintext"
)

const (
	// Attachments are never downloaded, and of a text part only this much.
	maxPartBytes = 256 << 10
	maxTextBytes = 16 << 10
	maxParts     = 4
)

type textPart struct {
	path []int
	*imap.BodyStructureSinglePart
}

// read fills in a letter's text and the names of its attachments.
func (m *mailbox) read(l *letter) error {
	id := imap.UIDSetNum(l.ID)
	fetched, err := m.client.Fetch(id, &imap.FetchOptions{BodyStructure: &imap.FetchItemBodyStructure{Extended: true}}).Collect()
	if err != nil {
		return m.explain(err)
	}
	if len(fetched) == 0 || fetched[0].BodyStructure == nil {
		return nil
	}
	var parts []textPart
	fetched[0].BodyStructure.Walk(func(path []int, structure imap.BodyStructure) bool {
		part, ok := structure.(*imap.BodyStructureSinglePart)
		if !ok {
			return true
		}
		attached := part.Disposition() != nil && strings.EqualFold(part.Disposition().Value, "attachment")
		if kind := part.MediaType(); !attached && (kind == "text/plain" || kind == "text/html") {
			parts = append(parts, textPart{slices.Clone(path), part})
		} else if attached || part.ID == "" { // a part with an ID is a picture in the HTML
			l.Attachments = append(l.Attachments, short(cmp.Or(part.Filename(), encodedFilename(part), kind)))
		}
		return true
	})
	slices.SortStableFunc(parts, func(a, b textPart) int { return cmp.Compare(b.MediaType(), a.MediaType()) }) // plain before HTML
	for _, part := range parts[:min(len(parts), maxParts)] {
		section := &imap.FetchItemBodySection{Part: part.path, Peek: true, Partial: &imap.SectionPartial{Size: maxPartBytes}}
		fetched, err := m.client.Fetch(id, &imap.FetchOptions{BodySection: []*imap.FetchItemBodySection{section}}).Collect()
		if err != nil {
			return m.explain(err)
		}
		if len(fetched) > 0 && len(fetched[0].BodySection) > 0 {
			if l.Text = plaintext.Opening(ownWords(part.decode(fetched[0].BodySection[0].Bytes)), maxTextBytes); l.Text != "" {
				break
			}
		}
	}
	return nil
}

// encodedFilename reads a name in the form of RFC 2231, which servers such as Dovecot pass on undecoded.
func encodedFilename(part *imap.BodyStructureSinglePart) string {
	if part.Disposition() == nil {
		return ""
	}
	_, params, _ := mime.ParseMediaType(mime.FormatMediaType("attachment", part.Disposition().Params))
	return params["filename"]
}

// decode keeps what it can of a part that is cut short, or in a charset that has no decoder.
func (p textPart) decode(encoded []byte) string {
	var header message.Header
	header.SetContentType(p.MediaType(), map[string]string{"charset": cmp.Or(p.Params["charset"], "utf-8")})
	header.Set("Content-Transfer-Encoding", p.Encoding)
	entity, _ := message.New(header, bytes.NewReader(encoded))
	text, _ := io.ReadAll(entity.Body)
	if p.MediaType() == "text/html" {
		return plaintext.FromHTML(string(text))
	}
	return string(text)
}

// ownWords drops the signature and quoted mail, unless there is nothing else.
func ownWords(text string) string {
	var own, all []string
	signed := false
	for raw := range strings.Lines(text) {
		line := plaintext.Line(raw)
		if strings.Trim(line, "> \u200c\u200d") == "" {
			continue
		}
		all = append(all, line)
		signed = signed || strings.TrimRight(raw, "\r\n") == "-- "
		if quoted := strings.HasPrefix(line, ">"); !quoted && !signed {
			own = append(own, line)
		} else if last := len(own) - 1; quoted && last >= 0 && strings.HasSuffix(own[last], "wrote:") {
			own = own[:last]
		}
	}
	if len(own) == 0 {
		own = all
	}
	return strings.Join(own, "\n")
}

// sayable puts a text on one line, with each link cut down to its site.
func sayable(text string) string {
	all := strings.Fields(text)
	for i, word := range all {
		if link, err := url.Parse(strings.Trim(word, "<>()[]")); err == nil && strings.HasPrefix(link.Scheme, "http") && link.Host != "" {
			all[i] = plaintext.Line(link.Hostname())
		}
	}
	return strings.Join(all, " ")
}
