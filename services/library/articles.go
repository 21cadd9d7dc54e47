package library

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	libraryv1 "pipit/proto/pipit/library/v1"
	"pipit/services/language/search"
	"pipit/services/library/zim"
	"pipit/services/platform/document"
	"pipit/services/platform/plaintext"
)

const (
	mostArticles = 5
	// Of those, so many may be chosen for a title that the question has in it.
	mostNamed   = 2
	mostQueries = 12
)

func (s *server) article(ctx context.Context, file, path string) ([]excerpt, error) {
	page, err := s.archives.Page(ctx, file, path)
	if err != nil {
		return nil, err
	}
	outline, err := document.ReadOutline(bytes.NewReader(page), document.HTML)
	if err != nil {
		return nil, zim.ErrNoPage
	}
	outline.Title = plaintext.Opening(cmp.Or(outline.Title, plaintext.Line(strings.ReplaceAll(nameOf(path), "_", " "))), longestTitle)
	return excerptsOf(file+"#"+path, outline, ""), nil
}

func (s *server) askZIM(ctx context.Context, question search.Question, file string) (*libraryv1.AskResponse, error) {
	if response, err := s.account(ctx, question, file); err != nil || response.Opening {
		return response, err
	}
	paths, err := s.articlesFor(ctx, question, file)
	if err != nil {
		return nil, err
	}
	var excerpts []excerpt
	for _, path := range paths {
		more, err := s.article(ctx, file, path)
		if err != nil && !errors.Is(err, zim.ErrNoPage) {
			return nil, err
		}
		// Two paths may lead to one article.
		if len(more) > 0 && !slices.ContainsFunc(excerpts, func(e excerpt) bool { return e.storedPassage == more[0].storedPassage }) {
			excerpts = append(excerpts, more...)
		}
	}
	return s.read(ctx, question, excerpts, true)
}

// account answers "who was Ada Lovelace" with the opening of the article of that name.
func (s *server) account(ctx context.Context, question search.Question, file string) (*libraryv1.AskResponse, error) {
	subject := withoutArticle(search.Words(question.Subject()))
	if len(subject) == 0 {
		return &libraryv1.AskResponse{}, nil
	}
	titled, err := s.archives.Titled(ctx, file, strings.Join(subject, " "))
	for _, entry := range titled {
		if subjectOf(entry.Title) != subjectOf(question.Subject()) || len(withoutArticle(search.Words(entry.Title))) != len(subject) {
			continue
		}
		excerpts, err := s.article(ctx, file, entry.Path)
		if err != nil && !errors.Is(err, zim.ErrNoPage) {
			return nil, err
		}
		if len(excerpts) > 0 && !listsMeanings(excerpts[0].body) {
			return openingOf(excerpts[0]), nil
		}
	}
	return &libraryv1.AskResponse{}, err
}

func withoutArticle(words []string) []string {
	if len(words) > 1 && slices.Contains([]string{"a", "an", "the"}, words[0]) {
		return words[1:]
	}
	return words
}

// listsMeanings tells a page such as "Mercury may refer to:" from an article.
func listsMeanings(body string) bool {
	first, _, _ := strings.Cut(body, "\n")
	return strings.HasSuffix(first, ":")
}

// articlesFor picks the articles to read. The file's index gives only those that have every word of a query,
// so words are left out one by one, down to half of them, until some article has the rest.
func (s *server) articlesFor(ctx context.Context, question search.Question, file string) (paths []string, err error) {
	words := question.KeyWords()
	if paths, err = s.named(ctx, question, file); err != nil || len(words) == 0 {
		return paths, err
	}
	for range mostQueries {
		found, total, err := s.archives.Search(ctx, file, words, mostArticles)
		if err != nil {
			return nil, err
		}
		for _, entry := range found {
			if len(paths) < mostArticles && !slices.Contains(paths, entry.Path) {
				paths = append(paths, entry.Path)
			}
		}
		if total > 0 || len(words) <= 1 || 2*len(words) <= len(question.Key) {
			break
		}
		if words, err = s.relax(ctx, file, words); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// relax drops the word without which the fewest articles match, but some do. Failing that, it drops the shortest.
func (s *server) relax(ctx context.Context, file string, words []string) ([]string, error) {
	without := func(at int) []string { return slices.Delete(slices.Clone(words), at, at+1) }
	best, fewest := slices.Index(words, slices.MinFunc(words, func(a, b string) int { return len(a) - len(b) })), 0
	for at := range words {
		_, total, err := s.archives.Search(ctx, file, without(at), 1)
		if err != nil {
			return nil, err
		}
		if total > 0 && (fewest == 0 || total < fewest) {
			best, fewest = at, total
		}
	}
	return without(best), nil
}

// named finds the articles whose titles are runs of the question's key words, the longest first.
func (s *server) named(ctx context.Context, question search.Question, file string) (paths []string, err error) {
	const longestName = 3
	words := question.KeyWords()
	words = words[:min(len(words), mostQueries)]
	taken := make([]bool, len(words))
	for length := min(len(words), longestName); length > 0; length-- {
		for first := 0; first+length <= len(words) && len(paths) < mostNamed; first++ {
			if slices.Contains(taken[first:first+length], true) {
				continue
			}
			name := strings.Join(words[first:first+length], " ")
			titled, err := s.archives.Titled(ctx, file, name)
			if err != nil {
				return nil, err
			}
			if at := slices.IndexFunc(titled, func(e zim.Entry) bool { return subjectOf(e.Title) == subjectOf(name) }); at >= 0 {
				paths = append(paths, titled[at].Path)
				copy(taken[first:], slices.Repeat([]bool{true}, length))
			}
		}
	}
	return paths, nil
}
