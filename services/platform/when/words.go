package when

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// words are in lower case, and each is spelt one way.
type words []string

// The first word of each line stands for the others.
const spellings = `
tomorrow tommorow tomorow tommorrow tmrw tmr tomorrows
today todays
tonight tonite tonights
monday mon
tuesday tue tues teusday
wednesday weds wensday wednsday
thursday thu thur thurs
friday fri
saturday satruday
january jan
february feb febuary
march mar
april apr
june jun
july jul
august aug
september sep sept
october oct
november nov
december dec
every each
noon midday noontime lunchtime
till til until
through thru
coming upcoming
following subsequent
weekday workday
weekdays workdays
christmas xmas
forty fourty`

var usualSpelling = sync.OnceValue(func() map[string]string {
	usual := map[string]string{}
	for line := range strings.Lines(strings.TrimSpace(spellings)) {
		variants := strings.Fields(line)
		for _, variant := range variants[1:] {
			usual[variant] = variants[0]
		}
	}
	return usual
})

var (
	ones     = []string{"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"}
	tens     = []string{"twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"}
	ordinals = []string{"first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth", "eighteenth", "nineteenth", "twentieth"}
)

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

// split parts "235pm" and "twenty-one", and keeps "7:30", "24th" and "2027-01-03" whole.
func split(text string) words {
	text = strings.ToLower(text)
	said := make(words, 0, 8)
	start := -1
	flush := func(end int) {
		if start >= 0 {
			said, start = said.with(text[start:end]), -1
		}
	}
	for i, r := range text {
		afterDigit := i > 0 && isDigit(text[i-1])
		switch {
		case unicode.IsLetter(r):
			if afterDigit && !isOrdinalSuffix(text[i:]) {
				flush(i)
			}
		case unicode.IsDigit(r):
			if start >= 0 && !isDigit(text[start]) {
				flush(i)
			}
		case afterDigit && i+1 < len(text) && isDigit(text[i+1]) && strings.ContainsRune(":./-", r):
		case unicode.IsSpace(r) || strings.ContainsRune(",.!?-'’\"()", r):
			flush(i)
			if word := said.meantBy(r, strings.TrimSpace(text[i+utf8.RuneLen(r):])); word != "" {
				said = append(said, word)
			}
			continue
		default:
			flush(i)
			said = said.with(string(r))
			continue
		}
		if start < 0 {
			start = i
		}
	}
	flush(len(text))
	return said.withoutHomophones()
}

// meantBy gives the word that a mark stands for in "mon-fri" and "9, 10 and 11".
func (w words) meantBy(mark rune, rest string) string {
	last := w.at(len(w) - 1)
	switch {
	case last == "" || len(rest) < 3:
	case mark == '-' && weekdayNamed(last) >= 0 && slices.ContainsFunc(weekdays, func(name string) bool { return name[:3] == rest[:3] }):
		return "to"
	case mark == ',' && isDigit(rest[0]) && strings.Contains(rest, " and ") && !slices.Contains(months, w.at(len(w)-2)) &&
		(isDigit(last[len(last)-1]) || last == "am" || last == "pm"):
		return "and"
	}
	return ""
}

func isOrdinalSuffix(text string) bool {
	return len(text) >= 2 && slices.Contains([]string{"st", "nd", "rd", "th"}, text[:2]) && (len(text) == 2 || !unicode.IsLetter(rune(text[2])))
}

// with appends a word, and joins what punctuation or Vosk took apart.
func (w words) with(word string) words {
	last := w.at(len(w) - 1)
	switch {
	case word == "m" && (last == "a" || last == "p"):
		w[len(w)-1] += "m"
	case word == "clock" && last == "o":
		w[len(w)-1] = "oclock"
	case word == "s" && last != "" && !isDigit(last[0]): // Friday's
	case word == "@" || word == "t" && strings.Count(last, "-") == 2:
		return append(w, "at")
	case word == "&":
		return append(w, "and")
	case usualSpelling()[word] != "":
		return append(w, usualSpelling()[word])
	default:
		return append(w, word)
	}
	return w
}

// withoutHomophones mends "at for thirty" and "to pm", where only an hour can stand.
func (w words) withoutHomophones() words {
	for i, word := range w {
		at := slices.Index([]string{"won", "to", "too", "for", "ate"}, word)
		if at < 0 {
			continue
		}
		next := w.at(i + 1)
		if next == "am" || next == "pm" || next == "oclock" || (w.at(i-1) == "at" || w.at(i-1) == "for") && (next == "fifteen" || slices.Contains(tens, next)) {
			w[i] = []string{"one", "two", "two", "four", "eight"}[at]
		}
	}
	return w
}

func (w words) at(i int) string {
	if i < 0 || i >= len(w) {
		return ""
	}
	return w[i]
}

func (w words) from(i int) words { return w[min(i, len(w)):] }

// take removes the first of the phrases that the words start with.
func (w words) take(phrases ...string) (words, bool) {
next:
	for _, phrase := range phrases {
		i := 0
		for word := range strings.SplitSeq(phrase, " ") {
			if w.at(i) != word {
				continue next
			}
			i++
		}
		return w[i:], true
	}
	return w, false
}

func (w words) skip(phrases ...string) words {
	rest, _ := w.take(phrases...)
	return rest
}

func digits(word string) (int, bool) {
	if word == "" || len(word) > 6 || !isDigit(word[0]) {
		return 0, false
	}
	n, err := strconv.Atoi(word)
	return n, err == nil
}

// number reads digits, or the words for 0 to 99.
func (w words) number() (n int, rest words, ok bool) {
	if n, ok := digits(w.at(0)); ok {
		return n, w[1:], true
	}
	if n := slices.Index(ones, w.at(0)); n >= 0 {
		return n, w[1:], true
	}
	ten := slices.Index(tens, w.at(0))
	if ten < 0 {
		return 0, w, false
	}
	if unit := slices.Index(ones[1:10], w.at(1)); unit >= 0 {
		return 21 + 10*ten + unit, w[2:], true
	}
	return 20 + 10*ten, w[1:], true
}

func (w words) startsWithNumber() bool {
	_, _, ok := w.number()
	return ok
}

// ordinal reads "24th" or "twenty fourth", up to the 31st.
func (w words) ordinal() (n int, rest words, ok bool) {
	first := w.at(0)
	if len(first) > 2 && isOrdinalSuffix(first[len(first)-2:]) {
		if n, ok := digits(first[:len(first)-2]); ok {
			return n, w[1:], n >= 1 && n <= 31
		}
	}
	if first == "thirtieth" {
		return 30, w[1:], true
	}
	if ten, unit := slices.Index(tens[:2], first), slices.Index(ordinals[:9], w.at(1)); ten >= 0 && unit >= 0 {
		n = 21 + 10*ten + unit
		return n, w[2:], n <= 31
	}
	n = slices.Index(ordinals, first) + 1
	return n, w.from(1), n > 0
}
