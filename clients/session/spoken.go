package session

import (
	"strings"

	agentv1 "pipit/proto/pipit/agent/v1"
)

// Spoken is the reply as it is to be said. A tool whose reply is hard to read out, such as
// a formula, gives the same in words as its result's `spoken`.
func Spoken(answer *agentv1.Answer) string {
	var sentences []string
	for _, step := range answer.Steps {
		if words := step.Result.GetFields()["spoken"].GetStringValue(); words != "" {
			sentences = append(sentences, words)
		}
	}
	if answer.Status != agentv1.Status_STATUS_DONE || len(sentences) == 0 || len(sentences) < len(answer.Steps) {
		return answer.Reply
	}
	return strings.Join(sentences, " ")
}
