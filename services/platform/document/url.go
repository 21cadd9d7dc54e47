package document

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/html/charset"

	"pipit/services/platform/fetch"
)

// IsURL tells a web address from a path.
func IsURL(name string) bool {
	return strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://")
}

// Fetch is Read of a web page.
func Fetch(ctx context.Context, url string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := fetch.Client().Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answered %s", url, response.Status)
	}
	kind, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	var body io.Reader = response.Body
	if label := parameters["charset"]; label != "" {
		if body, err = charset.NewReaderLabel(label, body); err != nil {
			return "", fmt.Errorf("%s: %w", url, err)
		}
	}
	format := cmp.Or(map[string]Format{"text/html": HTML, "application/xhtml+xml": HTML, "text/markdown": Markdown}[kind], FormatOf(request.URL.Path))
	text, err := Read(body, format)
	if err != nil {
		return "", fmt.Errorf("%s: %w", url, err)
	}
	return text, nil
}
