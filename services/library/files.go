package library

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"pipit/services/platform/child"
	"pipit/services/platform/document"
	"pipit/services/platform/plaintext"
)

const (
	longestTitle = 200
	pdfPatience  = 2 * time.Minute
	// indexFormat is raised when files would be cut or stemmed differently, so that they are read again.
	indexFormat = 1
)

func hasExtension(name, extension string) bool {
	return strings.HasSuffix(strings.ToLower(name), extension)
}

// isDocument leaves out Excalidraw's drawings, which are kept in Markdown files.
func isDocument(name string) bool {
	return (document.FormatOf(name) != "" || hasExtension(name, ".pdf")) && !hasExtension(name, ".excalidraw.md")
}

// isHidden covers .obsidian, .trash and .git, and editors' lock files.
func isHidden(name string) bool { return strings.HasPrefix(name, ".") || name == "node_modules" }

// isWithin reports whether a path is the folder or lies under it.
func isWithin(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

// stampOf changes whenever a file should be read again. It is 0 if there is no such file.
// It is small enough that a folder's stamps can be summed.
func stampOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	hash := fnv.New64a()
	// The change time also shows new permissions, and an edit whose modification time was put back.
	fmt.Fprint(hash, indexFormat, info.Name(), info.Size(), info.ModTime().UnixNano(), info.Sys().(*syscall.Stat_t).Ctim)
	if hasExtension(path, ".pdf") {
		program, _ := exec.LookPath("pdftotext")
		fmt.Fprint(hash, program)
	}
	const stampBits = 40
	return int64(hash.Sum64()%(1<<stampBits-1)) + 1
}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// readFile gives a document, titled by its file's name if by nothing else. Its error does not repeat the path.
func readFile(ctx context.Context, path string) (outline document.Outline, err error) {
	if hasExtension(path, ".pdf") {
		outline, err = readPDF(ctx, path)
	} else {
		outline, err = readMarkup(path)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	outline.Title = plaintext.Opening(plaintext.Line(cmp.Or(outline.Title, nameOf(path))), longestTitle)
	return outline, err
}

func readMarkup(path string) (document.Outline, error) {
	file, err := os.Open(path)
	if err != nil {
		return document.Outline{}, err
	}
	defer file.Close()
	return document.ReadOutline(file, document.FormatOf(path))
}

func readPDF(ctx context.Context, path string) (document.Outline, error) {
	ctx, cancel := context.WithTimeout(ctx, pdfPatience)
	defer cancel()
	var text boundedText
	cmd := child.Command(ctx, "pdftotext", "-enc", "UTF-8", "-nopgbrk", path, "-")
	cmd.Stdout = &text
	switch err := child.Run(cmd); {
	case errors.Is(err, exec.ErrNotFound):
		return document.Outline{}, errors.New("a PDF needs pdftotext: install poppler in Termux, or poppler-utils on Debian")
	case text.overflowed:
		return document.Outline{}, document.ErrTooLong
	case err != nil:
		return document.Outline{}, fmt.Errorf("pdftotext cannot read it (%w)", err)
	case len(bytes.TrimSpace(text.kept)) == 0:
		return document.Outline{}, errors.New("it has no text, so it may be a scan")
	}
	return document.ReadOutline(bytes.NewReader(text.kept), document.Plain)
}

// boundedText refuses more than a document may hold.
type boundedText struct {
	kept       []byte
	overflowed bool
}

func (b *boundedText) Write(p []byte) (int, error) {
	if b.overflowed = len(b.kept)+len(p) > document.LongestText; b.overflowed {
		return 0, document.ErrTooLong
	}
	b.kept = append(b.kept, p...)
	return len(p), nil
}
