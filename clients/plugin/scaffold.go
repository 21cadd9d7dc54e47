package plugin

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"pipit/clients/cli"
	"pipit/services/platform/installed"
)

func (k Kit) newCommand() *cobra.Command {
	var asTOML bool
	var source string
	command := &cobra.Command{
		Use: "new NAME", Short: "Start a plugin from a working example", Args: cobra.ExactArgs(1),
		Long: "Writes a Go module with its test into the folder NAME, or with --toml the file NAME.toml, which needs no compiler.",
		RunE: func(_ *cobra.Command, args []string) error {
			path, name := args[0], filepath.Base(args[0])
			if !regexp.MustCompile(`^[a-z][a-z0-9_]{0,40}$`).MatchString(name) {
				return cli.Usage("a plugin's name has lower-case letters, digits and underscores")
			}
			if asTOML {
				return k.scaffoldTOML(path+".toml", name)
			}
			return k.scaffoldGo(path, name, source)
		},
	}
	command.Flags().BoolVar(&asTOML, "toml", false, "declare a tool that runs a command")
	command.Flags().StringVar(&source, "source", "", "pipit's source `folder`, which holds the SDK (default: the installed copy, or the folder that pipit was built in)")
	return command
}

// copyExample never overwrites.
func (k Kit) copyExample(example, to string, renames ...string) error {
	text, err := fs.ReadFile(k.Examples, example)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = strings.NewReplacer(renames...).WriteString(file, string(text))
	return errors.Join(err, file.Close())
}

func (k Kit) scaffoldTOML(path, name string) error {
	err := k.copyExample("disk.toml", path, "disk.toml", name+".toml", "folder_size", name+"_size")
	if err == nil {
		fmt.Printf("Edit %[1]s, then:\n  pipit plugin add %[1]s\n", path)
	}
	return err
}

// The module gets pipit's own requirements, so it builds from what is already downloaded.
func (k Kit) scaffoldGo(folder, name, source string) error {
	if source == "" {
		source = installed.Path("sdk") // where an install keeps it
		if _, err := os.Stat(source); err != nil {
			source = filepath.Dir(filepath.Dir(source))
		}
	}
	source, _ = filepath.Abs(source)
	module, _ := os.ReadFile(filepath.Join(source, "go.mod"))
	requirements, isPipit := bytes.CutPrefix(module, []byte("module pipit\n"))
	sums, err := os.ReadFile(filepath.Join(source, "go.sum"))
	if !isPipit || err != nil {
		return fmt.Errorf("the SDK is in pipit's source, which is not in %s: name its folder with --source, or use --toml", source)
	}
	if err := os.Mkdir(folder, 0o755); err != nil {
		return err
	}
	module = fmt.Appendf(nil, "module plugin.local/%s\n%s\nrequire pipit v0.0.0\n\nreplace pipit => %q\n", name, requirements, source)
	renames := []string{`"dice"`, `"` + name + `"`, "./dice", "./" + name, "roll_dice", name + "_roll"}
	err = errors.Join(
		os.WriteFile(filepath.Join(folder, "go.mod"), module, 0o644), os.WriteFile(filepath.Join(folder, "go.sum"), sums, 0o644),
		k.copyExample("dice/main.go", filepath.Join(folder, "main.go"), renames...),
		k.copyExample("dice/main_test.go", filepath.Join(folder, "main_test.go"), renames...))
	if err == nil {
		fmt.Printf("Edit %s, then:\n  cd %s && go build%s && pipit plugin add ./%s\n", filepath.Join(folder, "main.go"), folder, ownBuildFlags(), name)
	}
	return err
}

// ownBuildFlags let a plugin's first build use what pipit's left in Go's cache, which on a phone saves minutes.
func ownBuildFlags() (flags string) {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "-tags" || setting.Key == "-trimpath" {
				flags += " " + strings.TrimSuffix(setting.Key+"="+setting.Value, "=true")
			}
		}
	}
	return flags
}
