package phone

import (
	"context"
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"pipit/plugins/sdk"
	"pipit/services/platform/termux"
)

//go:embed apps.toml
var appNames []byte

type appParams struct {
	Name string `json:"name" slot:"name"`
}

type app struct {
	Package  string `json:"package"`
	Activity string `json:"activity"`
	Name     string `json:"name"`
}

func (a app) String() string { return a.Package }

var launchable = regexp.MustCompile(`(?m)^\s+([\w.]+)/([\w.$]+)\s*$`)

func resolveApp(ctx context.Context, call *sdk.Call, params appParams) (app, string, error) {
	if err := termux.Need("am"); err != nil {
		return app{}, "", err
	}
	listing, err := termux.Run(ctx, "", "cmd", "package", "query-activities", "--user", "0", "--brief",
		"-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER")
	if err != nil {
		return app{}, "", err
	}
	var apps []app
	for _, line := range launchable.FindAllStringSubmatch(string(listing), -1) {
		if !slices.ContainsFunc(apps, func(a app) bool { return a.Package == line[1] }) {
			apps = append(apps, app{line[1], line[2], params.Name})
		}
	}
	var known struct {
		Filler []string
		Names  map[string][]string
	}
	if err := toml.Unmarshal(appNames, &known); err != nil {
		return app{}, "", err
	}
	// The listing has no labels, so an app goes by the telling parts of its package's name.
	found, err := pick(call, "name", params.Name, apps, func(a app) []string {
		parts := slices.DeleteFunc(strings.Split(a.Package, "."), func(part string) bool { return slices.Contains(known.Filler, part) })
		return append(known.Names[a.Package], strings.Join(parts, " "))
	})
	return found, "", err
}

func openApp(ctx context.Context, call *sdk.Call, target app) (sdk.Outcome, error) {
	start := func(options ...string) error {
		_, err := termux.Run(ctx, "", "am", slices.Concat([]string{"start"}, options, []string{"--user", "0", "-n", target.Package + "/" + target.Activity})...)
		return err
	}
	// Without this grant Android drops a start from the background, and am still reports success.
	if start("--check-draw-over-apps-permission") == nil {
		return sdk.Outcome{Reply: call.Say("opening", target.Name), Result: target}, nil
	}
	return sdk.Outcome{Reply: call.Say("maybe", target.Name), Result: target}, start()
}
