package models

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAWikipediaIsSizedToTheStorageAndVerified(t *testing.T) {
	const content = "ZIM\x04 and the rest"
	kiwix := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch base := "http://" + r.Host; r.URL.Path {
		case "/catalog/v2/entries":
			fmt.Fprint(w, `<feed xmlns="http://www.w3.org/2005/Atom">`)
			for flavour, size := range map[string]int{"maxi": 7000, "nopic": 2000, "mini": 300} {
				fmt.Fprintf(w, `<entry><flavour>%s</flavour><link type="text/html" href="/x"/><link type="application/x-zim" href="%s/%[1]s.meta4" length="%[3]d"/></entry>`, flavour, base, size)
			}
			fmt.Fprint(w, "</feed>")
		case "/mini.meta4":
			fmt.Fprintf(w, `<metalink xmlns="urn:ietf:params:xml:ns:metalink"><file name="../mini.zim"><size>%d</size><hash type="md5">0</hash><hash type="sha-256">%x</hash>
				<url>%s/gone</url><url>%[3]s/spoilt</url><url>%[3]s/whole</url></file></metalink>`, len(content), sha256.Sum256([]byte(content)), base)
		case "/spoilt":
			fmt.Fprint(w, strings.ToUpper(content))
		case "/whole":
			fmt.Fprint(w, content)
		default:
			http.NotFound(w, r)
		}
	}))
	defer kiwix.Close()
	t.Setenv("PIPIT_KIWIX", kiwix.URL)
	if found, err := FindWikipedia(t.Context(), 9000); found.Bytes != 2000 {
		t.Errorf("with room: %v, %v", found, err)
	}
	if _, err := FindWikipedia(t.Context(), 100); err == nil || !strings.Contains(err.Error(), "free storage") {
		t.Errorf("with none: %v", err)
	}
	found, _ := FindWikipedia(t.Context(), 1000)
	folder := t.TempDir()
	in := Installer{Progress: func(string, int64) (func(int64), func()) { return func(int64) {}, func() {} }}
	file, err := in.PullWikipedia(t.Context(), found, folder)
	if got, _ := os.ReadFile(file); err != nil || string(got) != content || file != filepath.Join(folder, "mini.zim") {
		t.Errorf("%s has %q: %v", file, got, err)
	}
}
