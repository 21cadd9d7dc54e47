package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pipit/clients/cli"
	"pipit/clients/session"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/services/platform/sqlite"
)

// databases lists those of the services and of the built-in plugins. What another plugin keeps is its own affair.
func (m Machine) databases() (paths []string) {
	state := os.DirFS(m.Home.State)
	names, _ := fs.Glob(state, "*.db")
	ofPlugins, _ := fs.Glob(state, "plugins/*/*.db")
	for _, name := range ofPlugins {
		if slices.Contains(m.BuiltinPlugins, filepath.Base(filepath.Dir(name))) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		paths = append(paths, filepath.Join(m.Home.State, name))
	}
	return paths
}

// check also takes the word of a service that cannot start: SQLite does not know what a row should hold.
func (m Machine) check(ctx context.Context, path string) error {
	if err := sqlite.Check(ctx, path); err != nil {
		return err
	}
	s, running := session.Attach(m.Home)
	defer s.Close()
	if !running {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	status, _ := s.Launcher().Status(ctx, &launcherv1.StatusRequest{}) // Services reports a launcher that does not answer
	damage := &sqlite.DamageError{Path: path, Cause: errors.New("its service cannot read it")}
	for _, service := range status.GetServices() {
		if service.State == "backoff" && service.LastError == damage.Error() {
			return damage
		}
	}
	return nil
}

// Databases reads each database through.
func (m Machine) Databases(ctx context.Context) (findings []Finding) {
	paths := m.databases()
	for _, path := range paths {
		err := m.check(ctx, path)
		if damage, ok := errors.AsType[*sqlite.DamageError](err); ok {
			cause := strings.Join(strings.Fields(damage.Cause.Error()), " ")
			findings = append(findings, Finding{"database", Failed, fmt.Sprintf("%s is damaged (%.200s)", path, cause), sqlite.Remedy})
		} else if err != nil {
			findings = append(findings, Finding{"database", Warning, fmt.Sprintf("%s could not be checked: %v", path, err), "run `pipit down`, and try again"})
		}
	}
	if len(findings) == 0 {
		return []Finding{{"databases", OK, fmt.Sprintf("%d read through, and sound", len(paths)), ""}}
	}
	return findings
}

// setAsideDamaged renames each damaged database, with pipit stopped meanwhile. It deletes nothing.
func (m Machine) setAsideDamaged(ctx context.Context) error {
	var damaged []string
	for _, path := range m.databases() {
		if sqlite.IsDamage(m.check(ctx, path)) {
			damaged = append(damaged, path)
		}
	}
	if len(damaged) == 0 {
		cli.Note("no database is damaged")
		return nil
	}
	wasUp := m.Home.Up()
	if _, err := pipit(ctx, "down"); err != nil {
		return err
	}
	for _, path := range damaged {
		kept, err := sqlite.SetAside(path)
		if err != nil {
			return err
		}
		cli.Note("%s begins again, empty; the damaged file is now %s", path, kept)
	}
	if !wasUp {
		return nil
	}
	_, err := pipit(ctx, "up")
	return err
}
