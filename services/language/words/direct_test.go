package words

import (
	"strings"
	"testing"
)

func TestDirect(t *testing.T) {
	// A bar stands before the message. "" is for one that goes as it was said.
	for request, want := range map[string]string{
		"ask Jo if | the shop is open":                       "Is the shop open?",
		"ask Jo if | she is home.":                           "Are you home?",
		"ask Jo if | she's eaten":                            "Have you eaten?",
		"ask Jo whether | she still wants her coat":          "Do you still want your coat?",
		"ask Al if | he has a ladder":                        "Do you have a ladder?",
		"ask Al if | he has finished":                        "Have you finished?",
		"ask Al if | he watches cricket":                     "Do you watch cricket?",
		"ask Al if | he fed his cat":                         "Can you tell me if you fed your cat?",
		"ask Al if | Tom found his keys":                     "Can you tell me if Tom found his keys?",
		"ask Al if | Tom thinks it is late":                  "Can you tell me if Tom thinks it is late?",
		"ask Jo if | I can borrow her car":                   "Can I borrow your car?",
		"ask Jo if | they have landed":                       "Have they landed?",
		"ask my parents if | they have landed":               "Have you landed?",
		"text Jo to see if | there's any milk. I am at Aldi": "Is there any milk? I am at Aldi",
		"ask Al | what time he finishes":                     "What time do you finish?",
		"ask Al | when the match is":                         "When is the match?",
		"ask Al | where are you":                             "Where are you?",
		"ask Al | who wants tea":                             "Who wants tea?",
		"ask Al | how to get there":                          "Can you tell me how to get there?",
		"ask Al to | bring his drill":                        "Can you bring your drill?",
		"ask dad for | the gate code":                        "Could I have the gate code?",
		`ask Jo | "is he home"`:                              "",
		"tell Jo | she is late":                              "",
		"text Jo | if you see Al, wave":                      "",
	} {
		lead, _, _ := strings.Cut(request, "|")
		sentence := English().Split(strings.Replace(request, "| ", "", 1))
		if got, _ := Direct(sentence, len(English().Split(lead).Words), len(sentence.Words)); got != want {
			t.Errorf("%s: got %q, want %q", request, got, want)
		}
	}
}
