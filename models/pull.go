package models

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"pipit/services/platform/child"
)

// PullBest installs the best of the entries that the hub will give. Only a
// refusal moves on to the next: a network fault is no reason to settle for less.
func (in Installer) PullBest(ctx context.Context, entries []Entry) (Model, error) {
	err := errors.New("there is nothing to install")
	for _, entry := range entries {
		var model Model
		if model, err = in.Pull(ctx, entry); !errors.Is(err, ErrRefused) {
			return model, err
		}
		in.Say("%v; trying the next best", err)
	}
	return Model{}, err
}

// Pull downloads, converts, checks and installs a model.
func (in Installer) Pull(ctx context.Context, entry Entry) (Model, error) {
	model, err := in.install(ctx, entry.Name, func(staging string) (Model, error) {
		peak := entry.DownloadMB * 1e6
		if entry.Quantize != "" || entry.Archives != nil {
			peak *= 3 // the download, its unpacked form and the result
		}
		if err := needSpace(staging, peak); err != nil {
			return Model{}, err
		}
		if entry.Archives != nil {
			return in.fromArchive(ctx, entry, staging)
		}
		return in.fromHub(ctx, entry, staging)
	})
	if err != nil {
		return model, fmt.Errorf("%s: %w", entry.Name, err)
	}
	return model, nil
}

func (in Installer) fromHub(ctx context.Context, entry Entry, staging string) (Model, error) {
	model := Model{Kind: entry.Kind, Source: "huggingface.co/" + entry.Repository, Revision: entry.Revision, Checksums: entry.Checksums}
	folder := staging
	if entry.Quantize != "" {
		folder = downloads(staging)
	}
	for i, file := range entry.Files {
		want := expected{file.SHA256, entry.mostBytes()}
		if file.SHA256 == "" {
			var err error
			if model.Revision, want, err = stated(ctx, entry.Repository, file.Name); err != nil {
				return model, err
			}
			want.mostBytes = cmp.Or(want.mostBytes, entry.mostBytes())
			if err := needSpace(staging, want.mostBytes); err != nil { // the publisher may have replaced it with a larger one
				return model, err
			}
		}
		if i == 0 {
			in.Say("downloading %s (%s; %d MB) from %s", entry.Name, entry.About, entry.DownloadMB, model.Source)
		}
		model.Path = filepath.Join(folder, filepath.Base(file.Name))
		if err := in.download(ctx, hubURL(entry.Repository, model.Revision, file.Name), model.Path, want); err != nil {
			return model, err
		}
	}
	if entry.Quantize == "" {
		return model, nil
	}
	if entry.Kind == Dictation {
		in.Say("converting %s for whisper.cpp at %s", entry.Name, entry.Quantize)
		model.Path = filepath.Join(staging, entry.Name+"-"+entry.Quantize+".bin")
		_, err := native(ctx, "pipit-whisper", "convert", folder, model.Path)
		return model, err
	}
	in.Say("converting %s to GGUF at %s", entry.Name, entry.Quantize)
	model.Path = filepath.Join(staging, entry.Name+"-"+entry.Quantize+".gguf")
	_, err := native(ctx, "pipit-llm", "convert", folder, model.Path, entry.Quantize)
	return model, err
}

func (in Installer) fromArchive(ctx context.Context, entry Entry, staging string) (Model, error) {
	_, noMaven := exec.LookPath("mvn")
	archive := entry.Archives[0]
	if archive.Maven != "" && noMaven != nil {
		archive = entry.Archives[1]
	}
	model := Model{Kind: entry.Kind, Path: filepath.Join(staging, "model"), Source: archive.Maven + archive.URL, Checksums: entry.Checksums}
	in.Say("downloading %s (%s; %d MB) from %s", entry.Name, entry.About, entry.DownloadMB, model.Source)
	path := filepath.Join(downloads(staging), "model.zip")
	var err error
	if archive.Maven != "" {
		err = fromMaven(ctx, archive, path)
	} else {
		err = in.download(ctx, archive.URL, path, expected{archive.SHA256, entry.mostBytes()})
	}
	if err != nil {
		return model, err
	}
	zipped, err := zip.OpenReader(path)
	if err != nil {
		return model, err
	}
	defer zipped.Close()
	folder, err := fs.Sub(zipped, archive.Folder)
	if err = errors.Join(err, os.RemoveAll(model.Path)); err != nil {
		return model, err
	}
	return model, os.CopyFS(model.Path, folder)
}

func fromMaven(ctx context.Context, archive Archive, path string) error {
	folder := filepath.Dir(path)
	if err := errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o755)); err != nil {
		return err
	}
	cmd := child.Command(ctx, "mvn", "-q", "-B", "dependency:copy", "-Dartifact="+archive.Maven, "-DoutputDirectory=.")
	cmd.Dir = folder
	err := child.Run(cmd)
	copied, _ := os.ReadDir(folder)
	if err != nil || len(copied) != 1 {
		return fmt.Errorf("`mvn dependency:copy -Dartifact=%s` failed: check the network, and run this again", archive.Maven)
	}
	if err := os.Rename(filepath.Join(folder, copied[0].Name()), path); err != nil {
		return err
	}
	return checkDownload(path, archive.SHA256)
}
