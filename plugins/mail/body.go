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
	var texts []string
	for i, part := range parts[:min(len(parts), maxParts)] {
		// Parts of one type are a text with pictures set into it. Another type is the same text again.
		if l.Text != "" && part.MediaType() != parts[i-1].MediaType() {
			break
		}
		section := &imap.FetchItemBodySection{Part: part.path, Peek: true, Partial: &imap.SectionPartial{Size: maxPartBytes}}
		fetched, err := m.client.Fetch(id, &imap.FetchOptions{BodySection: []*imap.FetchItemBodySection{section}}).Collect()
		if err != nil {
			return m.explain(err)
		}
		if len(fetched) > 0 && len(fetched[0].BodySection) > 0 {
			texts = append(texts, part.decode(fetched[0].BodySection[0].Bytes))
			l.Text = plaintext.Opening(ownWords(strings.Join(texts, "\n"), isReply(l.Subject)), maxTextBytes)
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

func isReply(subject string) bool { return strings.HasPrefix(strings.ToLower(subject), "re:") }

// isDivider is the line under which Outlook quotes a message, with no other mark. It forwards one in the same way.
func isDivider(line string) bool {
	return strings.Trim(line, "- ") == "Original Message" || len(line) >= 30 && strings.Trim(line, "_") == ""
}

// ownWords drops the signature and quoted mail, unless there is nothing else.
func ownWords(text string, inReply bool) string {
	var own, all []string
	ended := false
	for raw := range strings.Lines(text) {
		line := plaintext.Line(raw)
		if strings.Trim(line, "> \u200c\u200d") == "" {
			continue
		}
		all = append(all, line)
		ended = ended || strings.TrimRight(raw, "\r\n") == "-- " || inReply && isDivider(line)
		switch last := len(own) - 1; {
		case ended:
		case strings.HasPrefix(line, ">"):
			if last >= 0 && strings.HasSuffix(own[last], "wrote:") {
				own = own[:last]
			}
		case last >= 0 && strings.HasPrefix(own[last], "On ") && (line == "wrote:" || strings.HasSuffix(line, "> wrote:") && !strings.HasPrefix(line, "On ")): // wrapped
			own[last] += " " + line
		default:
			own = append(own, line)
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
