package phone

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/platform/plaintext"
	"pipit/services/platform/termux"
)

const (
	mostNotificationsSaid = 5
	// Without notification access, Termux:API opens that setting and never answers.
	notificationsTimeout = 10 * time.Second
)

type notificationParams struct {
	App string `json:"app,omitempty" slot:"app"`
}

type notification struct {
	Package string   `json:"packageName"`
	Title   string   `json:"title"`
	Content string   `json:"content"`
	Lines   []string `json:"lines,omitempty"`
	When    string   `json:"when"`
}

func (n notification) text() string {
	parts := []string{plaintext.Line(n.Title), plaintext.Line(cmp.Or(strings.Join(n.Lines, "; "), n.Content))}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

func (p *phone) resolveNotifications(ctx context.Context, call *sdk.Call, params notificationParams) (only app, _ string, err error) {
	if err = termux.Need("termux-notification-list"); err == nil && params.App != "" {
		only, err = p.apps.pick(ctx, call, "app", params.App)
	}
	return only, "", err
}

func (p *phone) readNotifications(ctx context.Context, call *sdk.Call, only app) (sdk.Outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, notificationsTimeout)
	defer cancel()
	listed, err := termux.Read[[]notification](ctx, "termux-notification-list")
	if errors.Is(err, context.DeadlineExceeded) {
		return sdk.Outcome{}, call.Fail("no_access")
	} else if err != nil {
		return sdk.Outcome{}, err
	}
	slices.SortStableFunc(listed, func(a, b notification) int { return strings.Compare(b.When, a.When) })
	shown, seen := []notification{}, map[[2]string]bool{}
	for _, n := range listed {
		// Termux's own is always there, and a group's summary repeats its member.
		key := [2]string{n.Package, n.text()}
		if n.Package != "com.termux" && n.text() != "" && !seen[key] && (only.Package == "" || only.Package == n.Package) {
			shown, seen[key] = append(shown, n), true
		}
	}
	count := call.Say("none")
	if len(shown) > 0 {
		count = call.Language().Count(len(shown), call.Say("noun"))
	}
	sentences := []string{call.Say("count", count)}
	if only.Package != "" {
		sentences[0] = call.Say("count_from", count, only.names()[0])
	}
	apps := p.apps.current(call.DataFolder()).Items
	for _, n := range shown[:min(len(shown), mostNotificationsSaid)] {
		sender := app{Package: n.Package}
		if at := slices.IndexFunc(apps, func(a app) bool { return a.Package == n.Package }); at >= 0 {
			sender = apps[at]
		}
		sentences = append(sentences, call.Say("one", cmp.Or(sender.names()[0], n.Package), plaintext.Opening(n.text(), longestSaid)))
	}
	if len(shown) > mostNotificationsSaid {
		sentences = append(sentences, call.Say("newest", mostNotificationsSaid))
	}
	return sdk.Outcome{Reply: strings.Join(sentences, " "), Result: map[string]any{"notifications": shown}, Untrusted: true}, nil
}
