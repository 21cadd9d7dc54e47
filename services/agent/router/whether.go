package router

import (
	"cmp"
	"slices"
	"strings"

	"pipit/services/agent/phrase"
	"pipit/services/language/words"
)

// asksWhetherDone gives the action in "have you texted Jo" or "did my message go through", where the patterns alone can tell.
// A classifier may take either for a question about the inbox, whose answer would sound like a no.
func (r *Router) asksWhetherDone(said words.Sentence) (*Action, bool) {
	var command []string
	journal := r.language.Journal
	if length, ok := phrase.Opening("whether", said); ok && length < len(said.Words) {
		command = said.From(length).Texts()
		command[0] = cmp.Or(journal.Present[command[0]], command[0])
		for len(command) > 2 && journal.Asides[command[len(command)-1]] && !r.language.Messages[command[len(command)-1]] {
			command = command[:len(command)-1]
		}
	} else if length, ok := phrase.Opening("whetherMine", said); ok && length < len(said.Words) && slices.ContainsFunc(said.Texts(), journal.WentOut.Has) {
		command = strings.Fields(journal.Sending[said.Words[length].Text])
	}
	if len(command) == 0 {
		return nil, false
	}
	meant, _ := r.bestPattern(r.language.Split(strings.Join(command, " ")), nil)
	return meant, meant.Confirmed()
}
