package phone

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pelletier/go-toml/v2"

	"pipit/plugins/sdk"
	"pipit/services/platform/child"
	"pipit/services/platform/termux"
)

//go:embed apps.toml
var appNames []byte

var knownApps = sync.OnceValue(func() (known struct {
	Filler []string
	Names  map[string][]string
}) {
	if err := toml.Unmarshal(appNames, &known); err != nil {
		panic(err)
	}
	return known
})

// Labels take a process each, so what has been read is saved after every so many.
const labelBatch = 10

type app struct {
	Package  string `json:"package"`
	Activity string `json:"activity"`
	Label    string `json:"label,omitempty"`
	APK      string `json:"apk,omitempty"` // the file that was read for the label; an update moves it
}

func (a app) String() string {
	if a.Label == "" {
		return a.Package
	}
	return a.Label + " (" + a.Package + ")"
}

// Without its label, an app goes by the telling parts of its package's name.
func (a app) names() []string {
	known := knownApps()
	if a.Label != "" {
		return append([]string{a.Label}, known.Names[a.Package]...)
	}
	parts := slices.DeleteFunc(strings.Split(a.Package, "."), func(part string) bool { return slices.Contains(known.Filler, part) })
	return slices.Concat(known.Names[a.Package], []string{strings.Join(parts, " ")})
}

func fetchApps(ctx context.Context, old []app, soFar func([]app)) ([]app, error) {
	listing, err := termux.Run(ctx, "", "cmd", "package", "query-activities", "--user", "0", "--brief",
		"-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER")
	if err != nil {
		return nil, err
	}
	var apps []app
	for _, line := range regexp.MustCompile(`(?m)^\s+([\w.]+)/([\w.$]+)\s*$`).FindAllStringSubmatch(string(listing), -1) {
		if slices.ContainsFunc(apps, func(a app) bool { return a.Package == line[1] }) {
			continue
		}
		found := app{Package: line[1]}
		if at := slices.IndexFunc(old, func(a app) bool { return a.Package == line[1] }); at >= 0 {
			found = old[at]
		}
		found.Activity = line[2]
		apps = append(apps, found)
	}
	if len(apps) == 0 {
		return nil, errors.New("the phone did not list its apps")
	}
	if !termux.Has("aapt") {
		return apps, nil
	}
	soFar(slices.Clone(apps))
	files, read := apkFiles(ctx), 0
	for i, a := range apps {
		if file := files[a.Package]; file != "" && file != a.APK {
			label := readLabel(ctx, file)
			if ctx.Err() != nil {
				break // the next fetch goes on from here
			}
			apps[i].Label, apps[i].APK = cmp.Or(label, a.Label), file
			if read++; read%labelBatch == 0 {
				soFar(slices.Clone(apps))
			}
		}
	}
	return apps, nil
}

// apkFiles is empty if the phone does not tell, which leaves the apps their packages' names.
func apkFiles(ctx context.Context) map[string]string {
	listing, _ := termux.Run(ctx, "", "cmd", "package", "list", "packages", "--user", "0", "-f")
	files := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		line, isPackage := strings.CutPrefix(strings.TrimSpace(line), "package:/")
		if at := strings.LastIndexByte(line, '='); isPackage && at > 0 { // the path may hold = too
			files[line[at+1:]] = "/" + line[:at]
		}
	}
	return files
}

func readLabel(ctx context.Context, file string) string {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var badging bytes.Buffer
	cmd := child.Command(ctx, "aapt", "dump", "badging", file)
	cmd.Stdout = &badging
	_ = child.Run(cmd) // it may fail on some later attribute, after printing the label
	for _, start := range []string{"application-label-en:'", "application-label:'"} {
		if _, rest, found := strings.Cut(badging.String(), "\n"+start); found {
			label, _, _ := strings.Cut(rest, "\n")
			return strings.TrimSuffix(strings.TrimSpace(label), "'")
		}
	}
	return ""
}

type appParams struct {
	Name string `json:"name" slot:"app"`
}

type launch struct {
	Package  string `json:"package"`
	Activity string `json:"activity"`
	Name     string `json:"name"`
}

func (p *phone) resolveApp(ctx context.Context, call *sdk.Call, params appParams) (launch, string, error) {
	if err := termux.Need("am"); err != nil {
		return launch{}, "", err
	}
	found, err := p.apps.pick(ctx, call, "name", params.Name)
	if errors.As(err, new(unknownName)) && !termux.Has("aapt") {
		err = call.Fail("no_labels", params.Name)
	}
	return launch{found.Package, found.Activity, cmp.Or(found.Label, params.Name)}, "", err
}

func (p *phone) openApp(ctx context.Context, call *sdk.Call, target launch) (sdk.Outcome, error) {
	component := target.Package + "/" + target.Activity
	err := termux.Start(ctx, termux.CheckOverlay, "-n", component)
	if err == nil || ctx.Err() != nil {
		return sdk.Outcome{Reply: call.Say("opening", target.Name), Result: target}, err
	}
	if err = termux.Start(ctx, "-n", component); err != nil { // without the grant it works while Termux is in front
		p.apps.refresh(call.DataFolder()) // it may have been removed
	}
	return sdk.Outcome{Reply: call.Say("maybe", target.Name), Result: target}, err
}
