package ear

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type ratings = map[string]float64

// hearingCase has each recogniser's readings, best first and parted by "|".
type hearingCase struct {
	name          string
	free, grammar string
	whisper       string // empty if it must not be asked
	ratings       ratings
	contacts      []string
	readBack      bool

	want                 string
	doubtful, unclearYes bool
}

func check(t *testing.T, cases []hearingCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			s := &standIn{whisper: c.whisper, ratings: c.ratings, readBack: c.readBack}
			r := reader{services: s, conversation: Conversation, Vocabulary: standInVocabulary(c.contacts...)}
			d := r.firstPass(t.Context(), hypotheses(strings.Split(c.free, "|")...), hypotheses(strings.Split(c.grammar, "|")...))
			got := r.secondPass(t.Context(), d, utterance{samples: make([]byte, 2*standInRate), rate: standInRate})
			if got.Text != c.want || got.Doubtful != c.doubtful || got.UnclearYes != c.unclearYes {
				t.Errorf("got %q, doubtful %v, unclear yes %v", got.Text, got.Doubtful, got.UnclearYes)
			}
			if asked := s.timesAsked() > 0; asked != (c.whisper != "") {
				t.Errorf("Whisper was asked: %v", asked)
			}
		})
	}
}

func TestClearCommandsNeedNoWhisper(t *testing.T) {
	check(t, []hearingCase{
		{name: "both agree", free: "what time is it", grammar: "what time is it@3", want: "what time is it"},
		{name: "the grammar fits far better", free: "title", grammar: "pause timer@10", want: "pause timer"},
		{name: "its next best is whole", free: "make me lot a", grammar: "make me latte@20|make me a latte@19", want: "make me a latte"},
		{name: "a known name", free: "called pre a", grammar: "call priya@9", contacts: []string{"Priya"}, want: "call priya"},
		{name: "a rival far behind", free: "make me a latte", grammar: "make me a latte@12|make me a mocha@10.5", want: "make me a latte"},
		{name: "an answer", free: "yes", grammar: "pause timer@10", readBack: true, want: "yes"},
		{name: "a cough", free: "huh", grammar: "[unk]", want: ""},
	})
}

func TestOtherSpeechIsNoCommand(t *testing.T) {
	check(t, []hearingCase{
		{name: "the grammar fits worse", free: "what a time we had", grammar: "what time is it@-6", whisper: "away", want: "what a time we had"},
		{name: "Whisper hears otherwise", free: "paws on tiger", grammar: "pause timer@1", whisper: "Paws/60 of a tiger.", want: "Paws of a tiger."},
		{name: "the grammar lost a don't", free: "don't pause timer", grammar: "pause timer@9", whisper: "away", want: "don't pause timer"},
		{name: "nor is Whisper's lost", free: "pause timer a", grammar: "[unk]", whisper: "Don't/40 pause timer.", ratings: ratings{"Pause timer.": 5}, want: "Don't pause timer."},
		{name: "the last words are not dropped", free: "make me a latte with", grammar: "make me a latte with@20|make me a latte@19", whisper: "away", want: "make me a latte with"},
		{name: "nor is a number changed", free: "said the timer for fifty minutes", grammar: "set a timer for fifteen minutes", whisper: "away", want: "said the timer for fifty minutes"},
		{name: "Whisper reads its context back", free: "mumble of a crowd", whisper: "Set a timer for 10 minutes.", want: "mumble of a crowd"},
		{name: "or makes a command of nothing", free: "mumble of the crowd", whisper: "Set a timer for 5 minutes.", want: "Set a timer for 5 minutes.", doubtful: true},
		{name: "a guessed event that the two hear differently", free: "wake me on monday", whisper: "Wait near on Monday.", want: "Wait near on Monday.", doubtful: true},
		{name: "one that they agree on", free: "choir practice on monday", whisper: "Choir practice on Monday.", want: "Choir practice on Monday."},
		{name: "a noise that the grammar likes", free: "huh", grammar: "pause timer@1", whisper: " ", want: ""},
		{name: "a noise", free: "hey", grammar: "[unk]", whisper: " ", want: ""},
	})
}

func TestCloseValuesAreSettledOrReadBack(t *testing.T) {
	const fifteen, fifty = "set a timer for fifteen minutes", "set a timer for fifty minutes"
	const free, grammar = fifteen + "|" + fifty + "@-0.2", fifteen + "@5|" + fifty + "@4.8"
	rated := func(a, b float64) ratings { return ratings{capitalised(fifteen) + ".": a, capitalised(fifty) + ".": b} }
	check(t, []hearingCase{
		{name: "Whisper is sure", free: free, grammar: grammar, whisper: "-", ratings: rated(-9, -3), want: fifty},
		{name: "Whisper is torn too", free: free, grammar: grammar, whisper: "-", ratings: rated(-3, -3), want: fifteen, doubtful: true},
		{name: "no Whisper", free: free, grammar: grammar, whisper: "away", want: fifteen, doubtful: true},
		{name: "the grammar alone changes no number", free: fifteen, grammar: fifty + "@12", whisper: "-", ratings: rated(-3, -6), want: fifteen},
		{name: "with Whisper's half belief it is read back", free: fifteen, grammar: fifty + "@12", whisper: "-", ratings: rated(-6, -3), want: fifty, doubtful: true},
		{
			name: "Vosk heard another number", free: "said a timer for fifty minutes", grammar: "[unk]", whisper: "Set a timer for 15/55 minutes.",
			ratings: ratings{"Set a timer for 50 minutes.": -2.9}, want: "Set a timer for 15 minutes.", doubtful: true,
		},
	})
}

func TestFreeTextComesFromWhisper(t *testing.T) {
	const vosk = "text sam the plumber comes at to"
	check(t, []hearingCase{
		{name: "with capitals and punctuation", free: vosk, whisper: "Text Sam, the plumber comes at 2.", want: "Text Sam, the plumber comes at 2."},
		{name: "Vosk carries on alone", free: vosk, whisper: "away", want: "text sam the plumber comes at two"},
		{name: "and with the grammar's command", free: "and apples to my list", grammar: "add [unk] to my list@1", whisper: "away", want: "add apples to my list"},
		{name: "and with numbers that sound like words", free: "set a timer for to minutes", whisper: "", want: "set a timer for two minutes"},
		{name: "and with telephone numbers", free: "call five five five oh one for to", whisper: "away", want: "call 5550142"},
		{
			name: "Vosk corrects an unsure word", free: "text sam jane likes rock", whisper: "Text Sam Jane lights/40 rock.",
			ratings: ratings{"Text Sam Jane likes rock.": -1}, want: "Text Sam Jane likes rock.",
		},
		{
			name: "a guess gives way even if Whisper likes it far better", free: "text sam buy groceries", whisper: "Text Sam buy crow/15 series.",
			ratings: ratings{"Text Sam buy groceries.": -3.3}, want: "Text Sam buy groceries.",
		},
		{
			name: "a word that it mostly believes stays", free: "text sam come and now", whisper: "Text Sam come in/80 now.",
			ratings: ratings{"Text Sam come and now.": -1.2}, want: "Text Sam come in now.",
		},
		{
			name: "a number in words is a word like any other", free: "text sam what is left", whisper: "Text Sam one/30 is left.",
			ratings: ratings{"Text Sam what is left.": -1}, want: "Text Sam what is left.",
		},
		{
			name: "a figure that is a guess", free: "text sam sydney six pm", whisper: "Text Sam 76/10 pm.",
			ratings: ratings{"Text Sam sydney six pm.": -2}, want: "Text Sam sydney six pm.",
		},
		{
			name: "an ordinal in figures is the same word", free: "text sam come on june seventh|text sam come on june seven@-1", whisper: "Text Sam come on June 7th./50",
			ratings: ratings{"Text Sam come on June 7.": -1}, want: "Text Sam come on June 7th.",
		},
		{
			name: "an apostrophe is not heard", free: "text sam at the farmer's market", whisper: "Text Sam at the farmers/40 market.",
			ratings: ratings{"Text Sam at the farmer's market.": -0.3}, want: "Text Sam at the farmers market.",
		},
		{
			name: "but not a name", free: "text leaser good night", whisper: "Text Lisa/40 good night.",
			ratings: ratings{"Text Leaser good night.": -1}, want: "Text Lisa good night.",
		},
		{
			name: "and the word of a command", free: "add apples to my list", whisper: "And apples to my list.",
			ratings: ratings{"Add apples to my list.": -4}, want: "Add apples to my list.",
		},
		{name: "a repeat", free: "text sam i am late", whisper: "Text Sam I am late. I am late.", want: "Text Sam I am late."},
		{name: "unless it was said", free: "text sam i am late i am late", whisper: "Text Sam I am late. I am late.", want: "Text Sam I am late. I am late."},
		{name: "an address", free: "text sam at example dot org hello", whisper: "Text Sam at example.org hello.", want: "Text sam@example.org hello."},
		{name: "a site in a message", free: "text sam look at example dot org", whisper: "Text Sam look at example.org.", want: "Text Sam look at example.org."},
		{name: "breaths in the command", free: "text sam that i am late", whisper: "Text, Sam, that I am late.", want: "Text Sam that I am late."},
	})
}

func TestContactsChooseAmongReadingsOfAName(t *testing.T) {
	contacts := []string{"Jon", "Seema Rao", "Tom"}
	check(t, []hearingCase{
		{name: "the same sound", free: "text john good night", whisper: "Text John good night.", contacts: contacts, want: "Text Jon good night."},
		{
			name: "a near sound", free: "text seamer good night", whisper: "Text Seamur/30 good night.", contacts: contacts,
			ratings: ratings{"Text Seema good night.": -4}, want: "Text Seema good night.",
		},
		{
			name: "not one that fits far worse", free: "text tim good night", whisper: "Text Tim good night.", contacts: contacts,
			ratings: ratings{"Text Tom good night.": -10}, want: "Text Tim good night.",
		},
		{
			name: "a far one that the grammar heard", free: "text a tone good night", grammar: "text jon [unk]@-9", whisper: "Text Yarn/30 good night.", contacts: contacts,
			ratings: ratings{"Text Jon good night.": -4}, want: "Text Jon good night.",
		},
		{name: "never in the message", free: "text tom john is here", whisper: "Text Tom John is here.", contacts: contacts, want: "Text Tom John is here."},
		{name: "without Whisper", free: "text dom good night|text tom good night@-1", whisper: "away", contacts: contacts, want: "text tom good night"},
	})
}

func TestAYesMustBeClear(t *testing.T) {
	check(t, []hearingCase{
		{name: "a rival disagrees", free: "yes|guess", readBack: true, want: "yes", unclearYes: true},
		{name: "neither hears it", free: "this", readBack: true, whisper: "This.", want: "This.", unclearYes: true},
		{name: "only Whisper hears it", free: "chess", readBack: true, whisper: "Yes.", want: "chess", unclearYes: true},
	})
}

func TestMakingEveryDifferenceGivesTheOtherText(t *testing.T) {
	text := rapid.SliceOfN(rapid.SampledFrom([]string{"call", "me", "at", "home"}), 1, 8)
	rapid.Check(t, func(t *rapid.T) {
		ours, theirs := tokensOf(strings.Join(text.Draw(t, "ours"), " ")+"."), text.Draw(t, "theirs")
		var edits []edit
		for _, d := range differences(ours, tokensOf(strings.Join(theirs, " "))) {
			edits = append(edits, edit{from: d.from, to: d.to, words: writtenOut(d.other)})
		}
		if got := edited(ours, edits...); !slices.Equal(plainWords(got), theirs) || !strings.HasSuffix(got, ".") {
			t.Fatalf("got %q", got)
		}
	})
}
