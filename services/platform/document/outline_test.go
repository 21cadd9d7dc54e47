package document

import (
	"reflect"
	"strings"
	"testing"
)

func TestAnOutlineKeepsEveryFact(t *testing.T) {
	for name, test := range map[string]struct {
		format  Format
		content string
		want    Outline
	}{
		"Obsidian's marks": {
			Markdown, "See [[People/Jo Bell|Jo]], [[Trips/Rome#Day 2]] and ![[map.png]]==this==.%%not\nthis%% ^abc\n\n> [!tip] Early\n> due:: Monday",
			Outline{Sections: []Section{{"", "See Jo, Rome and this.\n\nEarly\ndue: Monday"}}},
		},
		"properties": {
			Markdown, "\ufeff---\r\ntitle: \"Jo\"\r\naliases: [Joanna, JB]\r\npets:\r\n  - cat\r\n  - hen\r\n---\r\nA friend.",
			Outline{"Jo", []string{"Joanna", "JB"}, []Section{{"", "A friend."}, {"", "- pets: cat, hen"}}},
		},
		"headings, lists, tables and code": {
			Markdown, "# Shed\n## Tools\n### Saws\n- [x] tenon\n- bow\n## Key: 12\n## Paint\n| Room | Tin |\n|--|--|\n| hall | red |\n\n```\ncode 77\n```",
			Outline{Title: "Shed", Sections: []Section{{"Tools, Saws", "- tenon\n- bow"}, {"Key: 12", "Key: 12"}, {"Paint", "- Room: hall, Tin: red\n\ncode 77"}}},
		},
		"an encyclopaedia's page": {
			HTML, `<title>Ada</title><div class="hatnote">For others, see.</div><table class="infobox"><tr><th>Born<td>1815<br>London</table>
				<p>Ada wrote.<sup class="reference">[1]</sup><p hidden>No.<div class="navbox">Links</div>`,
			Outline{Title: "Ada", Sections: []Section{{"", "Ada wrote.\n\n- Born: 1815 London"}}},
		},
		"an empty note": {Markdown, " \n", Outline{}},
	} {
		if got, err := ReadOutline(strings.NewReader(test.content), test.format); err != nil || !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: %v\n got %q\nwant %q", name, err, got, test.want)
		}
	}
}
