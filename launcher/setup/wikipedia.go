package setup

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"

	"pipit/clients/cli"
	"pipit/clients/library"
	"pipit/models"
	"pipit/services/platform/disk"
)

// A Wikipedia may take one part in this many of the free storage.
const wikipediaShare = 4

// wikipedia asks before it looks at Kiwix's catalogue, and again once the size is known.
func (w *wizard) wikipedia(ctx context.Context) error {
	if w.Settings.Offline {
		return errPutOff
	}
	if !w.confirm("Look for an offline Wikipedia (about 300 MB to 2 GB), so that pipit can answer general questions?", false) {
		return w.declined()
	}
	if _, err := exec.LookPath("kiwix-serve"); err != nil {
		return errors.New("it needs kiwix-tools: run `pkg install kiwix-tools` in Termux, or `sudo apt install kiwix-tools`")
	}
	if err := w.Home.Create(); err != nil {
		return err
	}
	free, _ := disk.Free(w.Home.State) // if that is not known, nothing fits
	found, err := models.FindWikipedia(ctx, free/wikipediaShare)
	if err != nil {
		return err
	}
	if !w.confirm(fmt.Sprintf("Download %s (%s, of %s free)?", found.About, cli.Megabytes(found.Bytes), cli.Megabytes(free)), true) {
		return w.declined()
	}
	file, err := installer().PullWikipedia(ctx, found, filepath.Join(w.Home.State, "wikipedia"))
	if err != nil {
		return err
	}
	if _, err := library.Add(ctx, file); err != nil {
		return err
	}
	fmt.Printf("added %s to the library\n", file)
	return nil
}
