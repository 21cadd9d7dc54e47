package models

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pipit/services/platform/fetch"
)

// Kiwix dates its files and removes the old ones, so their addresses come from its catalogue.
const (
	kiwixCatalogue = "https://opds.library.kiwix.org"
	getItYourself  = "get a ZIM file from https://library.kiwix.org, and run `pipit library add` on it"
)

// editions are the English Wikipedias with no pictures that suit a phone. A "mini" has only each article's opening.
var editions = []struct{ name, flavour, about string }{
	{"wikipedia_en_top", "nopic", "the most read articles of Wikipedia"},
	{"wikipedia_en_top", "mini", "the openings of the most read articles of Wikipedia"},
}

// Wikipedia is a ZIM file that can be downloaded.
type Wikipedia struct {
	About string
	// Metalink is the address of its checksum and its mirrors, in the format of RFC 5854.
	Metalink string
	Bytes    int64
}

// FindWikipedia gives the fullest edition of at most so many bytes. PIPIT_KIWIX names another catalogue than Kiwix's own.
func FindWikipedia(ctx context.Context, mostBytes int64) (Wikipedia, error) {
	type link struct {
		Type   string `xml:"type,attr"`
		Href   string `xml:"href,attr"`
		Length int64  `xml:"length,attr"`
	}
	listed := false
	for _, edition := range editions {
		var feed struct {
			Entries []struct {
				Flavour string `xml:"flavour"`
				Links   []link `xml:"link"`
			} `xml:"entry"`
		}
		body, err := getSmall(ctx, cmp.Or(os.Getenv("PIPIT_KIWIX"), kiwixCatalogue)+"/catalog/v2/entries?name="+url.QueryEscape(edition.name))
		if err == nil {
			err = xml.Unmarshal(body, &feed)
		}
		if err != nil {
			return Wikipedia{}, fmt.Errorf("the catalogue of Kiwix cannot be read (%w): %s", err, getItYourself)
		}
		for _, entry := range feed.Entries {
			at := slices.IndexFunc(entry.Links, func(l link) bool { return l.Type == "application/x-zim" && l.Length > 0 })
			if entry.Flavour != edition.flavour || at < 0 {
				continue
			}
			if listed = true; entry.Links[at].Length <= mostBytes {
				return Wikipedia{edition.about, entry.Links[at].Href, entry.Links[at].Length}, nil
			}
		}
	}
	if listed {
		return Wikipedia{}, errors.New("even the smallest Wikipedia would take too much of the free storage")
	}
	return Wikipedia{}, errors.New("the catalogue of Kiwix no longer lists it: " + getItYourself)
}

// PullWikipedia downloads it into a folder, resuming an earlier try, and checks it against the SHA-256 that Kiwix states.
func (in Installer) PullWikipedia(ctx context.Context, w Wikipedia, folder string) (file string, err error) {
	var metalink struct {
		File struct {
			Name   string `xml:"name,attr"`
			Size   int64  `xml:"size"`
			Hashes []struct {
				Type string `xml:"type,attr"`
				Sum  string `xml:",chardata"`
			} `xml:"hash"`
			Mirrors []string `xml:"url"` // the nearest first
		} `xml:"file"`
	}
	body, err := getSmall(ctx, w.Metalink)
	if err != nil {
		return "", retryable(err)
	}
	_ = xml.Unmarshal(body, &metalink) // what is no Metalink has no checksum
	stated, want := metalink.File, expected{mostBytes: cmp.Or(metalink.File.Size, w.Bytes)}
	for _, hash := range stated.Hashes {
		if hash.Type == "sha-256" {
			want.sum = hash.Sum
		}
	}
	if !isHex(want.sum, 64) || !strings.HasSuffix(stated.Name, ".zim") || len(stated.Mirrors) == 0 {
		return "", fmt.Errorf("%s gives no SHA-256 and mirror for a ZIM file: %s", w.Metalink, getItYourself)
	}
	const mirrorsTried = 3
	file = filepath.Join(folder, filepath.Base(stated.Name))
	for _, mirror := range stated.Mirrors[:min(len(stated.Mirrors), mirrorsTried)] {
		if err = in.download(ctx, mirror, file, want); err == nil || ctx.Err() != nil {
			break
		}
	}
	return file, err
}

func getSmall(ctx context.Context, address string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := fetch.Client().Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, failure(response)
	}
	return io.ReadAll(io.LimitReader(response.Body, 1<<20))
}
