package setup

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"pipit/clients/cli"
)

// questions asks the person at the terminal. With nobody there, each gets its default.
type questions struct {
	attended bool
	lines    *bufio.Reader
}

func newQuestions(takeDefaults bool) *questions {
	return &questions{!takeDefaults && cli.IsTerminal(os.Stdin), bufio.NewReader(os.Stdin)}
}

func (q *questions) ask(question string) string {
	if !q.attended {
		return ""
	}
	fmt.Fprint(os.Stderr, question, " ")
	line, err := q.lines.ReadString('\n')
	q.attended = err == nil
	return strings.TrimSpace(line)
}

func (q *questions) confirm(question string, usual bool) bool {
	for {
		switch strings.ToLower(q.ask(question + map[bool]string{true: " [Y/n]", false: " [y/N]"}[usual])) {
		case "":
			return usual && q.attended
		case "y", "yes":
			return true
		case "n", "no":
			return false
		}
	}
}
