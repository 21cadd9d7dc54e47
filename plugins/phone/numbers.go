package phone

import (
	"regexp"
	"strings"
	"sync"

	"pipit/services/language"
)

var separators = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\s\p{Z}\p{Pd}\p{Cf}()./]`) })

// normalNumber reduces a number to digits and +. The scripts expand it unquoted, and split it at commas.
func normalNumber(written string) (string, bool) {
	if strings.HasPrefix(written, "+") {
		written = strings.Replace(written, "(0)", "", 1) // dialled only from inside the country
	}
	number := separators().ReplaceAllString(written, "")
	digits := strings.TrimPrefix(number, "+")
	return number, len(digits) >= 3 && len(digits) <= 15 && strings.Trim(digits, "0123456789") == ""
}

// saidNumber also reads "five five five oh one double four".
func saidNumber(lang *language.Language, said string) (string, bool) {
	if number, ok := normalNumber(said); ok {
		return number, true
	}
	rest, international := strings.CutPrefix(strings.ToLower(said), "+")
	digits, ok := lang.ReadDigits(strings.Fields(separators().ReplaceAllString(rest, " ")))
	if !ok {
		return "", false
	}
	if international {
		digits = "+" + digits
	}
	return normalNumber(digits)
}

// sameNumber allows for a country code on one and a trunk zero on the other.
func sameNumber(a, b string) bool {
	a, b = strings.TrimLeft(a, "+0"), strings.TrimLeft(b, "+0")
	return a == b || min(len(a), len(b)) >= 7 && (strings.HasSuffix(a, b) || strings.HasSuffix(b, a))
}

// extension matches a stored number that goes on with keys to press once the call is answered.
// Android pauses at a comma (or p), and waits for the user at a semicolon (or w).
var extension = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^([^a-z,;#*]+)(?:(?:[,;]\s*)?(?:extension|extn?|x|#)[.:=\s]*(\d+)|([,;pw][\d\s,;pw*#-]*))\s*$`)
})

// splitExtension gives a stored number's own part, and what is dialled after it.
func splitExtension(stored string) (number, keys string) {
	parts := extension().FindStringSubmatch(stored)
	switch {
	case parts == nil:
		return stored, ""
	case parts[2] != "":
		return parts[1], ",," + parts[2]
	}
	return parts[1], strings.NewReplacer("p", ",", "w", ";").Replace(strings.ToLower(separators().ReplaceAllString(parts[3], "")))
}
