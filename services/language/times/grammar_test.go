package times

import (
	"os"
	"strings"
	"testing"

	"pipit/services/language/lexicon"
	"pipit/services/language/quantity"
)

func TestEachRuleReadsItsExamples(t *testing.T) {
	files := os.DirFS("../en")
	r := NewReader(files, quantity.NewReader(files))
	rule, count := "", 0
	for line := range strings.Lines(lexicon.Text(files, "times.txt")) {
		ways, examples, _ := strings.Cut(line, "#")
		if name, _, isHeading := strings.Cut(ways, ":"); isHeading {
			rule = name
		}
		if strings.TrimSpace(ways) == "" || examples == "" {
			continue
		}
		for example := range strings.SplitSeq(examples, ";") {
			m := r.matcher(r.split(example))
			m.prefix = true
			count++
			end := item{kind: literal} // no word is empty
			if !m.match([]item{{kind: choice, rule: r.grammar().rules[rule]}, end}, nil, 0) {
				t.Errorf("%s does not read %q", rule, strings.TrimSpace(example))
			}
		}
	}
	if count == 0 {
		t.Error("no example was found")
	}
}
