package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"pipit/services/platform/explain"
)

// Note writes a line of progress or an error to stderr.
func Note(format string, values ...any) {
	fmt.Fprintln(os.Stderr, "pipit:", Printable(explain.Sprintf(format, values...)))
}

// Printable keeps text from outside from sending commands to the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return '\ufffd'
		}
		return r
	}, text)
}

// JSONFlag adds --json to a command.
func JSONFlag(command *cobra.Command) *bool { return command.Flags().Bool("json", false, "print JSON") }

// PrintJSON writes a value as one line.
func PrintJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// PrintTable writes rows in aligned columns.
func PrintTable(rows [][]string) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, Printable(strings.Join(row, "\t")))
	}
	return table.Flush()
}

// Megabytes words a size.
func Megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

// IsTerminal reports whether a person is at the other end of the file.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
