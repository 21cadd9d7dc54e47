package analyze

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pipit/clients/cli"
	"pipit/services/platform/document"
)

// source is one text to analyse. It is read when its turn comes.
type source struct {
	name     string
	markedUp bool // its prose may not be the bytes that the user has
	read     func(context.Context) (string, error)
}

func (o options) sources(args []string, hasText bool) (sources []source, err error) {
	if hasText {
		if err := document.Check(o.text); err != nil {
			return nil, cli.Usage("%v", err)
		}
		return []source{{read: func(context.Context) (string, error) { return o.text, nil }}}, nil
	}
	if len(args) == 0 {
		if args = []string{"-"}; cli.IsTerminal(os.Stdin) {
			return nil, cli.Usage("give a file, a folder, a URL or --text: see `pipit analyze --help`")
		}
	}
	for _, arg := range args {
		switch info, err := os.Stat(arg); {
		case arg == "-":
			sources = append(sources, source{markedUp: true, read: func(context.Context) (string, error) { return document.Read(os.Stdin, "") }})
		case document.IsURL(arg):
			sources = append(sources, source{arg, true, func(ctx context.Context) (string, error) { return o.download(ctx, arg) }})
		case err == nil && info.IsDir():
			inside, err := filesIn(arg)
			if err != nil {
				return nil, err
			}
			sources = append(sources, inside...)
		default:
			sources = append(sources, fileSource(arg))
		}
	}
	return sources, nil
}

func fileSource(path string) source {
	return source{path, document.FormatOf(path) != document.Plain, func(context.Context) (string, error) { return document.ReadFile(path) }}
}

// filesIn takes the documents under a folder, and says how many other files it passed over.
func filesIn(folder string) (sources []source, err error) {
	others := 0
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch hidden := path != "." && strings.HasPrefix(filepath.Base(path), "."); {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
		case document.FormatOf(path) == "":
			others++
		default:
			sources = append(sources, fileSource(filepath.Join(folder, path)))
		}
		return nil
	})
	if err == nil && len(sources) == 0 {
		err = fmt.Errorf("%s has no .txt, .md or .html files", folder)
	} else if others > 0 {
		cli.Note("%s: passing over %d files that are not .txt, .md or .html", folder, others)
	}
	return sources, err
}

func (o options) download(ctx context.Context, url string) (string, error) {
	if err := o.mayGoOnline(); err != nil {
		return "", err
	}
	return document.Fetch(ctx, url)
}
