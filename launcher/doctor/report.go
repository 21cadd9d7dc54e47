package doctor

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"pipit/clients/cli"
	"pipit/launcher/cpu"
	"pipit/launcher/guard"
	"pipit/models"
	"pipit/services/platform/installed"
)

// A reportLine is meant to be published. It is made of figures and of pipit's own words, and never
// of a path, a setting's value or an error's text, any of which may name the user.
type reportLine struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// printReport gives what a bug report needs. Of the findings it shows only which did not pass.
func (m Machine) printReport(ctx context.Context, findings []Finding, asJSON bool) error {
	lines := m.device(ctx)
	for _, kind := range models.Kinds {
		name := "none"
		if model, err := m.active(kind); err == nil {
			name = publicName(model.Name)
		}
		lines = append(lines, reportLine{string(kind) + " model", name})
	}
	passed := 0
	for _, finding := range findings {
		if finding.State == OK {
			passed++
		} else {
			lines = append(lines, reportLine{"check of " + finding.Name, string(finding.State)})
		}
	}
	lines = append(lines, reportLine{"checks passed", fmt.Sprintf("%d of %d", passed, len(findings))})
	timings, timed := timeStages(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	lines = append(lines, timings...)

	if asJSON {
		if err := cli.PrintJSON(map[string]any{"report": lines}); err != nil {
			return err
		}
	} else {
		for _, line := range lines {
			fmt.Println(cli.Printable(line.Name + ": " + line.Value))
		}
	}
	if !timed || AnyFailed(findings) {
		return cli.ErrReported
	}
	return nil
}

// publicName hides the name of a model that the user added, since they chose it.
func publicName(model string) string {
	if _, known := models.Find(model); known {
		return model
	}
	return "one from outside the catalogue"
}

func (m Machine) device(ctx context.Context) []reportLine {
	build := runtime.Version()
	if program, err := os.Stat(installed.Path("pipitd")); err == nil {
		build = "built on " + program.ModTime().UTC().Format(time.DateOnly) + " with " + build
	}
	system := m.Platform(ctx)[0].Detail
	if onPhone() {
		phone, _ := ask(ctx, "getprop", "ro.product.model")
		chip, _ := ask(ctx, "getprop", "ro.board.platform")
		system = strings.Join([]string{system, phone, chip}, ", ")
	}
	total, room := m.memory()
	return []reportLine{
		{"pipit", build},
		{"system", system},
		{"cores", fmt.Sprintf("%d, of which the chat model may use %d", len(cpu.Allowed(0)), len(cpu.ForModel(m.Settings.LLM.CPUs)))},
		{"memory", fmt.Sprintf("%d MB, of which pipit may take %d MB now", total/guard.MB, max(room, 0)/guard.MB)},
	}
}
