package alike

import (
	"slices"
	"strings"
)

var relations = [][]string{
	{"mom", "mum", "mother", "mommy", "mummy", "mama", "mam"}, {"dad", "father", "daddy", "papa"},
	{"grandma", "grandmother", "granny", "gran", "nana"}, {"grandpa", "grandfather", "grandad", "granddad"},
}

// WithRelations gives a person's name and, if it is one such as "Mom", the other words for that relation.
func WithRelations(name string) []string {
	plain := strings.Join(Words(name), " ")
	for _, same := range relations {
		if slices.Contains(same, plain) {
			return append([]string{name}, same...)
		}
	}
	return []string{name}
}
