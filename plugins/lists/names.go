package lists

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"pipit/plugins/sdk"
	"pipit/services/language/terms"
	"pipit/services/platform/sqlite"
)

// The router is told only of the newest, so that long lists slow down neither it nor a change.
const (
	mostListNames = 100
	mostItemNames = 500
)

// keepNames tells the router what the lists and their items are called.
func keepNames(ctx context.Context, call *sdk.Call, from sqlite.Querier) error {
	text := func(into *string) []any { return []any{into} }
	lists, err := sqlite.Select(ctx, from, text, `SELECT list FROM items GROUP BY list ORDER BY max(id) DESC LIMIT ?`, mostListNames)
	if err != nil {
		return err
	}
	items, err := sqlite.Select(ctx, from, text, `SELECT text FROM items WHERE length(text) <= ? ORDER BY id DESC LIMIT ?`, longestName, mostItemNames)
	if err != nil {
		return err
	}
	sdk.KeepNames(call.DataFolder(), "list", lists)
	sdk.KeepNames(call.DataFolder(), "item", withShortNames(items))
	return nil
}

// withShortNames adds "shears" for "oil the shears". They come last, so that a whole name is tried first.
func withShortNames(items []string) []string {
	names := slices.Clone(items)
	for _, text := range items {
		words := strings.Fields(text)
		if len(words) > 1 && len(names) < mostItemNames && !slices.Contains(names, words[len(words)-1]) && len(terms.Of(words[len(words)-1])) > 0 {
			names = append(names, words[len(words)-1])
		}
	}
	return names
}

// keepingNames has work end with keepNames. That comes before the commit, so that
// changes write in their order, and a kill cannot leave an erased item's name behind.
func keepingNames(ctx context.Context, call *sdk.Call, work func(*sql.Tx) error) func(*sql.Tx) error {
	return func(tx *sql.Tx) error {
		if err := work(tx); err != nil {
			return err
		}
		return keepNames(ctx, call, tx)
	}
}
