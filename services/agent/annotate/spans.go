package annotate

import "pipit/services/agent/phrase"

const longestTime = 8 // words

// Span is a run of words that reads as a time or a length of time.
type Span struct {
	From, To int

	IsLength bool
}

// TimeAt gives the longest time or length that holds a word, and takes only words that are free.
func (r Request) TimeAt(at int, free func(at int) bool) (Span, bool) {
	first, end := at, at+1
	for first > max(at-longestTime, 0) && free(first-1) {
		first--
	}
	for end < min(at+longestTime, len(r.Words)) && free(end) {
		end++
	}
	for length := min(end-first, longestTime); length > 0; length-- {
		for from := max(first, at+1-length); from <= at && from+length <= end; from++ {
			said := r.Slice(from, from+length)
			moment, isTime := r.Language.ReadTime(said.Bare())
			_, isLength := r.Language.ReadDuration(said.Texts())
			if isTime && (!moment.Bare || phrase.Starts("until", r.From(max(from-1, 0))) || phrase.Starts("until", said)) || isLength {
				return Span{From: from, To: from + length, IsLength: isLength}, true
			}
		}
	}
	return Span{}, false
}
