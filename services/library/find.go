package library

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pipit/services/language/search"
	"pipit/services/platform/sqlite"
)

// FTS5's own ranking scores every passage that has any of the terms, so its time grows with the library.
// Here no query gives more than a fixed number of rows.
const (
	// A term in more passages than this is common: it adds to a passage's score, but brings in no passages alone.
	mostPostings = 1000
	mostScored   = 48
	mostFound    = 6
)

// hit is a passage of one of the user's files.
type hit struct {
	storedPassage
	id           int64
	folder, name string
	stamp        int64
	documentName string // its title
	score        float64
}

func (h hit) path() string { return filepath.Join(h.folder, h.name) }

// matching gives the newest passages that match an FTS5 query.
func (s store) matching(ctx context.Context, query string, limit int) ([]int64, error) {
	return sqlite.Select(ctx, s.db, one[int64], `SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT ?`, query, limit)
}

// quoted joins terms, which have only letters and digits, so that none is read as an operator.
func quoted(operator string, terms ...string) string {
	return `("` + strings.Join(terms, `" `+operator+` "`) + `")`
}

// find gives the passages that best match a question, by BM25.
func (s store) find(ctx context.Context, question search.Question) ([]hit, error) {
	var all, newest float64
	if err := s.db.QueryRowContext(ctx, `SELECT passages, (SELECT coalesce(max(id), 0) FROM passages) FROM totals`).Scan(&all, &newest); err != nil {
		return nil, err
	}
	rarity, sums := map[string]float64{}, map[int64]float64{}
	var rare, common []string
	for _, term := range question.Terms {
		ids, err := s.matching(ctx, quoted("", term), mostPostings+1)
		if err != nil {
			return nil, err
		}
		if len(ids) > mostPostings {
			density := mostPostings / (newest - float64(ids[mostPostings]))
			rarity[term], common = search.Rarity(max(density*all, mostPostings), all), append(common, term)
			continue
		}
		rarity[term] = search.Rarity(float64(len(ids)), all)
		for _, id := range ids {
			sums[id] += rarity[term]
		}
		if len(ids) > 0 {
			rare = append(rare, term)
		}
	}
	if err := s.addCommon(ctx, sums, rarity, rare, common); err != nil {
		return nil, err
	}
	ids := slices.SortedFunc(maps.Keys(sums), func(a, b int64) int { return cmp.Or(cmp.Compare(sums[b], sums[a]), cmp.Compare(b, a)) })
	hits, err := s.load(ctx, ids[:min(len(ids), mostScored)])
	for i := range hits {
		hits[i].score = search.Score(rarity, strings.Fields(hits[i].terms))
	}
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.id, a.id)) })
	var found []hit
	for _, h := range hits {
		isCopy := slices.ContainsFunc(found, func(other hit) bool { return other.body == h.body && other.title == h.title })
		if !isCopy && len(found) < mostFound {
			found = append(found, h)
		}
	}
	return found, err
}

// addCommon credits the common terms to the passages that have a rare one, and brings in those that have the most of them together.
func (s store) addCommon(ctx context.Context, sums map[int64]float64, rarity map[string]float64, rare, common []string) error {
	slices.SortFunc(common, func(a, b string) int { return cmp.Compare(rarity[b], rarity[a]) })
	for i := 0; i < len(common) && len(rare) > 0; i++ {
		ids, err := s.matching(ctx, quoted("OR", rare...)+" AND "+quoted("", common[i]), len(sums))
		if err != nil {
			return err
		}
		for _, id := range ids {
			sums[id] += rarity[common[i]]
		}
	}
	for ; len(common) > 0; common = common[:len(common)-1] {
		ids, err := s.matching(ctx, quoted("AND", common...), mostScored)
		sum := 0.0
		for _, term := range common {
			sum += rarity[term]
		}
		for _, id := range ids {
			sums[id] = max(sums[id], sum)
		}
		if err != nil || len(ids) == mostScored {
			return err
		}
	}
	return nil
}

func (s store) load(ctx context.Context, ids []int64) ([]hit, error) {
	listed := make([]string, len(ids))
	for i, id := range ids {
		listed[i] = strconv.FormatInt(id, 10)
	}
	return s.hits(ctx, `p.id IN (`+strings.Join(listed, ",")+`)`)
}

// opening gives the first passage of a document that is titled with the subject, if there is one.
func (s store) opening(ctx context.Context, subject string) ([]hit, error) {
	return s.hits(ctx, `d.subject = ? AND d.subject != '' ORDER BY d.id DESC, p.id LIMIT 1`, subjectOf(subject))
}

func (s store) hits(ctx context.Context, where string, args ...any) ([]hit, error) {
	return sqlite.Select(ctx, s.db,
		func(h *hit) []any {
			return []any{&h.id, &h.start, &h.terms, &h.title, &h.body, &h.folder, &h.name, &h.stamp, &h.documentName}
		},
		`SELECT p.id, p.start, p.terms, p.title, p.body, d.folder, d.name, d.stamp, d.title
		FROM passages p JOIN documents d ON d.id = p.document WHERE `+where, args...)
}
