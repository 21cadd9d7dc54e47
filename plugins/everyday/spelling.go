package everyday

import (
	"context"
	"strings"
	"unicode"

	"github.com/hbollon/go-edlib"

	"pipit/plugins/sdk"
	"pipit/services/platform/child"
)

const longestSpelt, mostSuggested, mostSlips = 60, 3, 2

type spellingParams struct {
	Word string `json:"word"`
	Or   string `json:"or,omitempty" slot:"name" jsonschema:"another spelling of it"`
}

// Whoever asks for a spelling may have typed it wrong, so the letters are vouched for only by a dictionary.
func spellWord(ctx context.Context, call *sdk.Call, params spellingParams) (sdk.Outcome, error) {
	if params.Or != "" { // "is it seperate or separate"
		_, first, _ := lookUp(ctx, params.Word)
		_, second, _ := lookUp(ctx, params.Or)
		if first == second || edlib.OSADamerauLevenshteinDistance(params.Word, params.Or) > mostSlips {
			return sdk.Outcome{Reply: call.Say("no_word", longestSpelt), Unanswered: true}, nil
		}
		if second {
			params.Word = params.Or
		}
	}
	said := strings.FieldsFunc(params.Word, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("'’-", r) })
	if len(said) == 0 || len(params.Word) > longestSpelt || strings.ContainsAny(params.Word, "0123456789") {
		return sdk.Outcome{}, call.Fail("no_word", longestSpelt)
	}
	var sentences []string
	var results []map[string]any
	for _, word := range said {
		result := map[string]any{"word": word}
		switch suggested, known, checked := lookUp(ctx, word); {
		case !checked:
			sentences = append(sentences, call.Say("unchecked", word, letters(call, word)))
		case known:
			sentences, result["known"] = append(sentences, call.Say("spelt", word, letters(call, word))), true
		case len(suggested) == 0:
			sentences, result["known"] = append(sentences, call.Say("unknown", word)), false
		default:
			sentences = append(sentences, call.Say("unknown", word), call.Say("nearest", suggested[0], letters(call, suggested[0])))
			result["known"], result["suggestions"] = false, suggested
		}
		results = append(results, result)
	}
	if results[0]["known"] == nil {
		sentences = append(sentences, call.Say("no_dictionary"))
	}
	result := map[string]any{"words": results}
	if len(said) == 1 && results[0]["known"] == true {
		result["title"] = said[0] // for "copy that"
	}
	return sdk.Outcome{Reply: strings.Join(sentences, " "), Result: result}, nil
}

func letters(call *sdk.Call, word string) string {
	var all []string
	for _, r := range word {
		switch r {
		case '\'', '’':
			all = append(all, call.Say("apostrophe"))
		case '-':
			all = append(all, call.Say("hyphen"))
		case ' ':
			all = append(all, call.Say("space"))
		default:
			all = append(all, string(unicode.ToUpper(r)))
		}
	}
	return strings.Join(all, ", ")
}

// lookUp asks aspell, whose "en" has both British and American spellings. It answers a line with "*" for each part
// that it knows, "& WORD COUNT OFFSET: ONE, OTHER" for one that it can mend, and "# WORD OFFSET" for any other.
func lookUp(ctx context.Context, word string) (suggested []string, known, checked bool) {
	var output strings.Builder
	cmd := child.Command(ctx, "aspell", "-a", "--lang=en", "--encoding=utf-8")
	cmd.Stdin, cmd.Stdout = strings.NewReader("^"+strings.ReplaceAll(word, "’", "'")+"\n"), &output // ^ keeps it from being a command
	if child.Run(cmd) != nil {
		return nil, false, false
	}
	for line := range strings.Lines(output.String()) {
		if _, list, _ := strings.Cut(strings.TrimSpace(line), ": "); line[0] == '&' {
			suggested = strings.Split(list, ", ")
			if strings.EqualFold(suggested[0], word) { // a recogniser writes "february"
				continue
			}
			return suggested[:min(len(suggested), mostSuggested)], false, true
		} else if line[0] == '#' {
			return nil, false, true
		}
	}
	return nil, true, true
}
