package aloud

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"pipit/services/language/spoken"
)

const number = `(\d+(?:,\d{3})*(?:\.\d+)?)`

func timeRules() []rule {
	return []rule{
		rewrite(`\b(\d{4}-\d\d-\d\d)(T\d|\b)`, func(g []string) string {
			date, err := time.Parse(time.DateOnly, g[1])
			if err != nil {
				return g[0]
			}
			return fmt.Sprintf("%s %s, %d%s", date.Month(), ordinal(date.Day()), date.Year(), strings.Replace(g[2], "T", " at ", 1))
		}),
		rewrite(`\b(January|February|March|April|May|June|July|August|September|October|November|December) ([12]\d|3[01]|[1-9])([,.?!]?(?: |$))`, func(g []string) string {
			day, _ := strconv.Atoi(g[2])
			return g[1] + " " + ordinal(day) + g[3]
		}),
		swap(`(?i)(\d:\d\d(?: ?[ap]m)?) ?[-–] ?(\d\d?:\d\d)`, "$1 to $2"),
		swap(`(?i)\b(\d\d?(?: ?[ap]m)?) ?[-–] ?(\d\d?(?::\d\d)? ?[ap]m)\b`, "$1 to $2"),
		swap(`(?i)((?:\b(?:from|in) |\pL \()[12]\d{3})-([12]\d{3})\b`, "$1 to $2"),
		rewrite(`(?i)\b([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?(?:\s?([ap])(?:m\b|\.m\.)|\b)`, clock),
		rewrite(`(?i)\b(1[0-2]|[1-9])\s?([ap])(?:m\b|\.m\.)`, func(g []string) string { return g[1] + halfOfDay(g[2]) }),
	}
}

func clock(g []string) string {
	hour, _ := strconv.Atoi(g[1])
	said := strconv.Itoa(hour)
	switch minutes := g[2]; {
	case minutes == "00" && g[4] != "":
	case minutes == "00" && hour == 0:
		said = "midnight"
	case minutes == "00" && hour > 12:
		said += " hundred"
	case minutes == "00":
		said += " o'clock"
	case minutes[0] == '0':
		said += " oh " + minutes[1:]
	default:
		said += " " + minutes
	}
	said += halfOfDay(g[4])
	if seconds, _ := strconv.Atoi(g[3]); seconds > 0 {
		said += " and " + spoken.Count(seconds, "second")
	}
	return said
}

func halfOfDay(letter string) string {
	if letter == "" {
		return ""
	}
	return " " + strings.ToUpper(letter) + "M"
}

func ordinal(n int) string {
	suffix := "th"
	if last := n % 10; n/10%10 != 1 && last >= 1 && last <= 3 {
		suffix = []string{"st", "nd", "rd"}[last-1]
	}
	return strconv.Itoa(n) + suffix
}

// counted takes a noun as "metre" or "foot|feet".
func counted(amount, noun string) string {
	one, many, _ := strings.Cut(noun, "|")
	if amount == "1" {
		return "1 " + one
	}
	return amount + " " + cmp.Or(many, one+"s")
}

func oneByOne(digits string) string { return strings.Join(strings.Split(digits, ""), " ") }

func quantityRules(l language) []rule {
	digitGroups := regexp.MustCompile(`\d+`)
	return []rule{
		// A telephone number, a digit at a time. One with no marks of its own is known by where it stands.
		rewrite(`(\b[Cc]all )(\d{3,15})([?.]?(?: |$))|(^From |" to |\pL \()(\d{7,15})([?):]|, )`, func(g []string) string {
			return g[1] + g[4] + oneByOne(g[2]+g[5]) + g[3] + g[6]
		}),
		rewrite(`(?:\+\d{1,3}[ .-]?)?(?:\(\d{3}\) ?|\b\d{3}[.-])\d{3}[.-]\d{4}\b|\B\+\d(?:[ -]?\d){6,14}\b|\b0\d{2,4}(?: ?\d{3,4}){2}\b|\b\d{3}-0\d{3}\b|\d+\.\d+`, func(g []string) string {
			if strings.Count(g[0], ".") == 1 {
				return g[0] // a decimal, matched so that its digits are left alone
			}
			groups := digitGroups.FindAllString(g[0], -1)
			for i, group := range groups {
				groups[i] = oneByOne(group)
			}
			if strings.HasPrefix(g[0], "+") {
				groups[0] = "plus " + groups[0]
			}
			return strings.Join(groups, ", ")
		}),
		swap(`\b`+number+`[eE]\+?(-?)0*(\d+)\b`, "$1 times 10^$2$3"),
		swap(`(^|[\s(=^*/])[-−]([\d$€£]|[a-z]\b|\(|[a-z]+\()`, "$1 minus $2"),
		rewrite(anyKey(l.Currencies)+number+anyKey(l.Scales)+`\b`, func(g []string) string { return g[1] + g[2] + " " + l.Scales[g[3]] }),
		rewrite(anyKey(l.Currencies)+number+`( (?:thousand|million|billion|trillion)\b)?`, func(g []string) string {
			names := l.Currencies[g[1]]
			whole, cents, _ := strings.Cut(g[2], ".")
			if len(cents) != 2 || g[3] != "" {
				return counted(g[2]+g[3], names[0])
			}
			small := counted(strings.TrimPrefix(cents, "0"), names[1])
			switch {
			case cents == "00":
				return counted(whole, names[0])
			case whole == "0":
				return small
			}
			return counted(whole, names[0]) + " and " + small
		}),
		swap(`(^|\s)(\d+) ?–`+` ?(\d+)|(^|\s)(\d+)-(\d+ ?[%°]|\d+ \pL{3})`, "$1$2$4$5 to $3$6"),
		rewrite(`\b`+number+`(\s?)`+anyKey(l.Units)+`([^\pL\d(^*/'-]|$)`, func(g []string) string {
			if g[2] == "" && g[3] == "s" && strings.HasSuffix(g[1], "0") {
				return g[0] // the 1990s
			}
			return counted(g[1], l.Units[g[3]]) + g[4]
		}),
		swap(`(\d)([½¼¾])`, "$1 $2"),
		rewrite(`(^|\d | )`+anyKey(l.Fractions)+`([\s,;:!?]|\.\s|\.?$)`, func(g []string) string {
			said := l.Fractions[g[2]]
			if len(g[1]) > 1 { // a mixed number
				said = "and " + strings.Replace(said, "one ", "a ", 1)
			}
			return g[1] + said + g[3]
		}),
	}
}

func mathsRules(l language) []rule {
	// One side of an operator: a number, a bracket or a variable, but not a word.
	const left, right = `(\d|\)|\b[a-zA-Z]|\bpi)`, `(\d|\(|[a-zA-Z]\b|pi\b|minus\b|[a-z]+\()`
	operator := func(sign, word string) rule {
		once := swap(left+sign+right, "$1 "+word+" $2")
		return func(text string) string { return once(once(text)) } // in a*b*c the matches overlap
	}
	return []rule{
		swap(`\b(\d\d?)/(\d\d?)/(\d{4})\b`, "$1, $2, $3"),
		swap(`([\w)])\*\*([\w(])`, "$1^$2"),
		operator(` ?\* *`, "times"),
		operator(` ?/ *`, "over"),
		operator(` ?\+ *`, "plus"),
		operator(` - +`, "minus"),
		swap(`(\)|\b[a-z]|\^\d+)-(\d|\(|[a-z]\b)|(\d)-([a-z]\b)`, "$1$3 minus $2$4"),
		swap(`\^2($|[^\d.]|\.($|\s))`, " squared$1"),
		swap(`\^3($|[^\d.]|\.($|\s))`, " cubed$1"),
		swap(`([\w)]) ?\^`, "$1 to the power of "),
		rewrite(`\b`+anyKey(l.Functions)+`\(`, func(g []string) string { return l.Functions[g[1]] + " (" }),
		// Brackets are heard as pauses, which a lone term does not need.
		swap(`( of |times |over )\((\w+)\)`, "$1$2"),
	}
}
