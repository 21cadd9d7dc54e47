package web_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestARingIsABannerOnEveryView(t *testing.T) {
	page, h := openPage(t)
	h.Hears("set_reminder", `{"text": "take the <b>bins</b> out", "when": "in 1 second"}`, "Reminder set…")
	page.await("#rings", "Reminder: take the <b>bins</b> out.")
	page.capture("ring")
	h.Hears("set_timer", `{"seconds": 1, "label": "tea"}`, "The tea timer…")
	page.await("#rings", "Your tea timer is up.")

	h.Must("down")
	page.reload()
	for _, view := range []string{"analyze", "feeds", "console", "today"} {
		page.click("#tab-" + view)
		page.await("#rings:has(.banner + .banner)", "bins")
	}
	other := openTab(t, page.address).front()
	other.click("#rings .stop")
	other.await("#rings .banner:only-child", "bins")
	page.front().await("#rings .banner:only-child", "bins")
	page.click("#rings .snooze")
	page.await("#banners .note", "Snoozed for 10 minutes.")
	page.gone(".banner")
	page.await(".thing", "bins")
	h.Hears("get_timer", `{}`, "No timer is set.")
	h.Hears("cancel_reminder", `{"text": "bins"}`, "I cancelled…")
}

func TestTodayShowsWhatIsSetAndATapRemovesIt(t *testing.T) {
	page, h := openPage(t)
	page.click("#tab-today")
	page.await("#things", "Nothing is set")
	page.capture("today-empty")
	h.Hears("set_timer", `{"seconds": 1500, "label": "pasta"}`, "The pasta timer…")
	h.Hears("set_reminder", `{"text": "water the tomatoes", "when": "every day at 6 pm"}`, "Reminder set…")
	h.Hears("set_alarm", `{"when": "7 am"}`, "…")
	h.Hears("add_to_list", `{"item": "milk, <i>oat</i> milk, bread", "list": "shopping"}`, "I added…")
	page.await(".thing", "bread")
	if headings := page.texts("#things h2"); !slices.Equal(headings, []string{"Timers", "Alarms", "Reminders", "shopping list"}) {
		t.Errorf("the headings are %q", headings)
	}
	page.await(".thing time", "24:")
	page.capture("today")

	// The next item moves under the finger.
	page.doubleTap(`[aria-label="Tick off: milk"]`, func() { page.gone(`[aria-label="Tick off: milk"]`) })
	page.click(`[aria-label="Cancel: pasta"]`)
	page.await("#today-outcome", "I cancelled the pasta timer.")
	page.gone(`[aria-label="Cancel: pasta"]`) // the rows below it move up then
	h.Hears("read_list", `{"list": "shopping"}`, "Your shopping list has 2 items: <i>oat</i> milk and bread.")
	page.click(`[aria-label^="Cancel: 7:00"]`)
	page.await("#today-outcome", "the alarm for 7:00")
	page.gone(`[aria-label^="Cancel: 7:00"]`)

	const tomatoes = `[aria-label="Cancel: water the tomatoes"]`
	page.answerDialogs(false)
	page.click(tomatoes)
	page.await(tomatoes+":enabled", "")
	if asked := evaluate[[]string](page, "asked"); len(asked) != 1 || !strings.HasSuffix(asked[0], "for good?") {
		t.Errorf("before cancelling what repeats, it asked %q", asked)
	}
	h.Hears("list_reminders", `{}`, "…tomatoes…")
	page.answerDialogs(true)
	page.click(tomatoes)
	page.gone(tomatoes)

	h.Hears("remove_from_list", `{"all": true}`, "I cleared…")
	page.await("#things", "Nothing is set")
}

func TestTodayKeepsToWhatIsSwitchedOn(t *testing.T) {
	page, h := openPage(t)
	h.reconfigure(t, sharedConfig+`disabled_for.web = ["read_list", "cancel_timer"]`)
	h.Hears("add_to_list", `{"item": "a present", "list": "secret"}`, "I added…")
	id := h.Hears("set_timer", `{"seconds": 600}`, "Timer set…").Result["id"]
	page.click("#tab-today")
	page.await(".thing", "timer")
	if shown := page.texts(".thing, .thing button"); len(shown) != 1 {
		t.Errorf("it shows %q", shown)
	}
	if code, answer := call(t, "POST", h.address+"api/today/remove", fmt.Sprintf(`{"action": "get_timer", "thing": "%v"}`, id), nil); code != http.StatusForbidden {
		t.Errorf("cancelling gave %d %s", code, answer)
	}
	h.Hears("cancel_timer", `{}`, "I cancelled…")
	h.Hears("remove_from_list", `{"all": true}`, "I cleared…")
}

func TestTodayShowsNotesAndEvents(t *testing.T) {
	page, h := openPage(t)
	page.click("#tab-today")
	h.Hears("take_note", `{"text": "the gate code is 4821"}`, "…")
	h.Hears("add_event", `{"title": "dentist", "when": "tomorrow at 3 pm"}`, "…")
	page.await(".thing", "4821")
	page.await(".thing", "entist")
	page.capture("today-notes")
	page.answerDialogs(true)
	for _, thing := range []string{`[aria-label*="4821"]`, `[aria-label*="entist"]`} {
		page.click(thing)
		page.gone(thing)
	}
	page.reload()
	page.await("#things", "Nothing is set")
}
