package table

import (
	"slices"
	"strings"
	"unicode"
)

// Words that say what a column holds, wherever they stand in its name.
var (
	timeWords = []string{
		"timestamp", "datetime", "date", "time", "ts", "t", "epoch", "unix", "when", "day", "month", "year", "at",
		"datum", "zeit", "zeitstempel", "buchungstag", "buchungsdatum", "fecha",
	}
	// The end of a period, and the day from which a bank counts interest.
	secondTimeWords = []string{"end", "to", "until", "stop", "ende", "bis", "fin", "value", "valuta", "valutadatum", "wertstellung", "valor", "valeur", "rentedatum"}
	balanceWords    = []string{"balance", "bal", "saldo", "solde", "kontostand"}
	amountWords     = []string{"amount", "amt", "betrag", "umsatz", "importe", "importo", "montant", "bedrag"}
	// A statement's columns for money that goes one way.
	flowWords        = []string{"debit", "credit", "débit", "crédit", "withdrawal", "withdrawals", "deposit", "deposits", "paid", "money"}
	descriptionWords = []string{
		"description", "details", "narrative", "narration", "particulars", "payee", "merchant", "memo", "reference", "transaction",
		"verwendungszweck", "buchungstext", "concepto", "libellé", "omschrijving", "descrizione",
	}
	// Columns that remark on a reading, and do not say what was measured.
	remarkWords = []string{
		"note", "notes", "comment", "comments", "remark", "remarks", "status", "quality", "flag", "method", "estimated", "weekday", "day", "month",
		"weather", "condition", "conditions", "sky", "summary", "icon", "direction", "mood", "tariff", "period", "rate", "mode", "action",
		"notiz", "bemerkung", "kommentar", "wochentag", "metodo", "método", "estimado", "periodo",
	}
)

// Whole names of columns.
var (
	valueNames = []string{"value", "price", "close", "last", "reading", "state"}
	// Columns that only number the rows.
	counterNames = []string{"id", "index", "no", "nr", "row", "rowid", "#"}
	// Columns that say what was measured. One of subjectEndings may follow.
	subjectNames = []string{
		"entity", "statistic", "sensor", "device", "meter", "probe", "channel", "station", "site", "location", "room", "zone", "city", "country", "region", "host",
		"symbol", "ticker", "coin", "pair", "asset", "fund", "isin", "series", "metric", "measurement", "field", "parameter", "variable", "indicator", "topic",
		"unit", "units", "cups", "mpan", "mprn", "nmi",
	}
	// The same on a statement, where a city or a meter is that of a payment.
	accountNames   = []string{"account", "bank", "iban", "konto", "auftragskonto", "rekening", "cuenta", "compte", "product", "currency"}
	subjectEndings = []string{"id", "name", "no", "nr", "number", "code", "serial"}

	yearNames      = []string{"year", "yr", "yyyy", "jahr", "año", "année"}
	monthNames     = []string{"month", "mo", "mon", "mm", "monat", "mes", "mois"}
	dayNames       = []string{"day", "dy", "dd", "tag", "día", "dia", "jour"}
	dayOfYearNames = []string{"doy", "day of year"}
	hourNames      = []string{"hour", "hour ending", "hour beginning", "hour of day", "hh", "hora", "heure", "stunde", "uur", "ora", "godzina"}
	// These may also be a heart rate or a length of time.
	doubtfulHourNames = []string{"hr", "h", "he", "time", "hours", "zeit", "uhrzeit"}
	minuteNames       = []string{"minute", "mn", "minuto"}
	zoneNames         = []string{"timezone", "time zone", "tz", "tz cd", "utc offset", "zeitzone", "zona horaria"}
)

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func hasWord(name string, lists ...[]string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool {
		return slices.ContainsFunc(lists, func(list []string) bool { return slices.Contains(list, word) })
	})
}

func namesTime(name string) bool { return hasWord(name, timeWords) }

// withoutUnit gives "rain" for "rain (mm)".
func withoutUnit(name string) string {
	if bracket := strings.IndexAny(name, "(["); bracket > 0 {
		return strings.TrimSpace(name[:bracket])
	}
	return name
}

// isOneOf pays no heed to case, punctuation or a unit in brackets.
func isOneOf(name string, names []string) bool {
	return slices.Contains(names, strings.Join(wordsOf(withoutUnit(name)), " "))
}

// namesSubject takes "sensor", "Sensor ID" and "sensorName", but not "sensor status".
func namesSubject(name string, subjects []string) bool {
	joined := strings.Join(wordsOf(name), "")
	return slices.ContainsFunc(subjects, func(subject string) bool {
		ending, found := strings.CutPrefix(joined, subject)
		return found && (ending == "" || slices.Contains(subjectEndings, ending))
	})
}
