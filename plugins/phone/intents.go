package phone

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"pipit/plugins/sdk"
	"pipit/services/platform/termux"
)

// taskAction is the broadcast that a Tasker profile listens for. Tasker's own ACTION_TASK needs a permission that Termux does not ask for.
const taskAction = "app.pipit.TASK"

var errNoApp = errors.New("no app takes it")

// handOver starts an activity, and gives advice to add to the reply if Android may have dropped it.
func handOver(ctx context.Context, call *sdk.Call, intent ...string) (advice string, err error) {
	err = termux.Start(ctx, slices.Concat([]string{termux.CheckOverlay}, intent)...)
	if errors.Is(err, termux.ErrOverlay) { // without the grant it works while Termux is in front
		advice, err = " "+call.Say("maybe"), termux.Start(ctx, intent...)
	}
	if err != nil && strings.Contains(err.Error(), "unable to resolve") {
		err = errNoApp
	}
	return advice, err
}

type routeParams struct {
	Place string `json:"place"`
	Mode  string `json:"mode,omitempty" choices:"driving walking cycling"`
}

func navigate(ctx context.Context, call *sdk.Call, params routeParams) (sdk.Outcome, error) {
	place := strings.TrimRight(params.Place, ".,?!")
	if at := strings.LastIndexByte(place, ' '); at > 0 && call.IsOneOf(place[at+1:], "polite") {
		place = strings.TrimRight(place[:at], ", ")
	}
	query := strings.ReplaceAll(url.QueryEscape(place), "+", "%20")
	address := "google.navigation:q=" + query
	if params.Mode != "" {
		address += "&mode=" + map[string]string{"driving": "d", "walking": "w", "cycling": "b"}[params.Mode]
	}
	key := "directions"
	advice, err := handOver(ctx, call, "-a", "android.intent.action.VIEW", "-d", address)
	if errors.Is(err, errNoApp) { // any map takes this one, but only to show the place
		key = "shown"
		advice, err = handOver(ctx, call, "-a", "android.intent.action.VIEW", "-d", "geo:0,0?q="+query)
	}
	if errors.Is(err, errNoApp) {
		err = call.Fail("no_app")
	}
	return sdk.Outcome{Reply: call.Say(key, place) + advice, Result: map[string]any{"place": place, "confirmed": false}}, err
}

type musicParams struct {
	Music  string `json:"music" jsonschema:"a song, album, artist, genre or playlist"`
	App    string `json:"app,omitempty" slot:"app"`
	Unsure bool   `json:"unsure,omitempty" jsonschema:"it was to be put on, as the heating might be"`
}

type musicSearch struct {
	Query  string `json:"query"`
	Player app    `json:"player"`
}

func (p *phone) resolveMusic(ctx context.Context, call *sdk.Call, params musicParams) (search musicSearch, _ string, err error) {
	search.Query = strings.TrimRight(params.Music, ".?!")
	if params.Unsure && !soundsLikeMusic(call, search.Query) {
		return search, "", call.Fail("not_music")
	}
	if call.IsOneOf(search.Query, "anything") { // an empty query lets the app choose
		search.Query = ""
	}
	if err = termux.Need("am"); err == nil && params.App != "" {
		search.Player, err = p.apps.pick(ctx, call, "app", params.App)
	}
	return search, "", err
}

// soundsLikeMusic is true of "Adele" and "the Frozen soundtrack", but not of "the kettle".
func soundsLikeMusic(call *sdk.Call, said string) bool {
	words := strings.Fields(said)
	isMusic := slices.ContainsFunc(words, func(word string) bool { return call.IsOneOf(word, "words_for_music") })
	isThing := slices.ContainsFunc(words, func(word string) bool { return call.IsOneOf(word, "words_for_things") })
	return isMusic || !isThing
}

// The focus is that of a search whose words may be any mix of song, album, artist and genre.
func playMusic(ctx context.Context, call *sdk.Call, search musicSearch) (sdk.Outcome, error) {
	intent := []string{"-a", "android.media.action.MEDIA_PLAY_FROM_SEARCH", "--es", "android.intent.extra.focus", "vnd.android.cursor.item/*", "--es", "query", search.Query}
	player, refusal := call.Say("any_player"), call.Fail("no_app")
	if search.Player.Package != "" {
		player = search.Player.names()[0]
		intent, refusal = append(intent, "-p", search.Player.Package), call.Fail("not_that_app", player)
	}
	advice, err := handOver(ctx, call, intent...)
	if errors.Is(err, errNoApp) {
		err = refusal
	}
	reply := call.Say("asked", player, search.Query)
	if search.Query == "" {
		reply = call.Say("asked_any", player)
	}
	return sdk.Outcome{Reply: reply + advice, Result: map[string]any{"query": search.Query, "confirmed": false}}, err
}

type taskParams struct {
	Task string `json:"task"`
}

// A task may do anything, so it is read back.
func resolveTask(_ context.Context, call *sdk.Call, params taskParams) (taskParams, string, error) {
	params.Task = strings.TrimRight(params.Task, ".?!")
	return params, call.Say("confirm", params.Task), termux.Need("am")
}

// The name is in lower case, since speech has no capitals and Tasker's conditions may mind them.
func runTask(ctx context.Context, call *sdk.Call, params taskParams) (sdk.Outcome, error) {
	err := termux.Broadcast(ctx, "-a", taskAction, "--es", "task", strings.ToLower(params.Task))
	return sdk.Outcome{Reply: call.Say("sent", params.Task, taskAction), Result: map[string]any{"task": params.Task, "confirmed": false}}, err
}
