package source

import (
	"strings"
	"testing"

	feedsv1 "pipit/proto/pipit/feeds/v1"
)

func TestDigitsOfSeparateElementsNeverJoin(t *testing.T) {
	for _, content := range []string{
		`$19<span class="cents">99</span>`, `<div>19</div><div>99</div>`, `€1<sup>99</sup>`, `<s>20</s>15`, `<s>200</s> 150`, `1.45<sup>9</sup>`,
		"<b>1</b>\n <i>459</i>", `12<br>345`, `19<img src=dot.png>99`, `<ul><li>1,</li><li>234</li></ul>`, `<table><td>19<td>.5</table>`, `１９<small>９９</small>`,
	} {
		rows, err := extract([]byte(`<div class="price">`+content+`</div>`), &feedsv1.Source{Selector: ".price"})
		if err != nil || !strings.Contains(rows[0].Fault, "separate elements") {
			t.Errorf("%s gives %v, %v", content, rows, err)
		}
	}
}

func TestANumberMayBeSplitAtItsMark(t *testing.T) {
	for _, c := range []struct{ content, pattern, want string }{
		{content: `<sup>$</sup>1<sup>.99</sup>`, want: "$1.99"},
		{content: `<span>19<span>.</span></span><span>99</span>`, want: "19.99"},
		{content: `<span>1&nbsp;234</span><span>,50</span> <b>€</b>`, want: "1 234,50 €"},
		{content: `1<!-- -->9<script>f(2)</script>`, want: "19"},
		{content: `<s>20</s>15`, pattern: `\d+ (\d+)`, want: "15"},
	} {
		rows, err := extract([]byte(`<div>`+c.content+`</div>`), &feedsv1.Source{Selector: "div", Pattern: c.pattern})
		if err != nil || rows[0].Value != c.want || rows[0].Fault != "" {
			t.Errorf("%s gives %v, %v", c.content, rows, err)
		}
	}
}
