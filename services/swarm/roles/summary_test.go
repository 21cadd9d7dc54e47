package roles

import (
	"testing"

	"pipit/services/language/passage"
)

func TestANameFigureOrPhraseThatTheSourceLacksIsNoticed(t *testing.T) {
	const source = "The mine, LK, will pay 25% more to 1,200 residents of Malmö. The council agrees."
	for line, want := range map[string]bool{
		"Residents of Malmö get 25% more from LK's mine.": false, "Some 1,200 are paid, as the Council wants.": false,
		"Lake Kiln will pay more.": true, "The mine will pay 30% more.": true, "It pays residents of Östersund.": true,
		"The mine will pay 20 residents.": true, "The mine will pay thirty residents.": true, "The council does not agree.": true,
		"A marine biologist says that the mine will pay more.": true,
	} {
		if invents := inventsName(line, source) || !isFaithful(line, source); invents != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func TestSentencesThatLeanOnOthersScoreHigher(t *testing.T) {
	const rest = " the orchard gave twice as many apples in the year after the hives were moved there"
	scores := dependence(passage.Sentences("Records show" + rest + ". But" + rest + ". “We saw" + rest + ". Growers say" + rest + ". Nobody doubts" + rest + ".” Records show" + rest + "."))
	if len(scores) != 6 || scores[0] != 0 || scores[1] == 0 || scores[3] == 0 || scores[5] != 0 {
		t.Errorf("the scores are %v", scores)
	}
}
