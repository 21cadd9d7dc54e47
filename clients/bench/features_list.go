package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"pipit/clients/cli"
	"pipit/services/platform/installed"
	"pipit/services/platform/wallclock"
)

// feature is something that a user does: a request, an analysis or another command.
type feature struct {
	name string
	// action must answer a request. Without one, the inputs are texts to analyse or go to command.
	action string
	inputs []string
	// said takes the place of inputs that cannot be spoken.
	said []string
	// command gives a command line, for what only that offers.
	command   func(ctx context.Context, box *sandbox, input string) ([]string, error)
	confirmed bool // it is read back, and gets its "yes"
	phone     bool
	grows     bool // with the size, in its input or in what the home holds
	// model is the chat model that it needs in place of the active one.
	model string
}

// translatingModel passes the check that a model must pass before it translates.
const translatingModel = "smollm2-1.7b"

func (f feature) chosen() bool {
	words := strings.Fields(os.Getenv("PIPIT_BENCH_FEATURES"))
	return len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(f.name, word) })
}

func toolFeatures(_ *run, size int) ([]feature, error) {
	terms := func(count int, format, between string) string {
		var all []string
		for i := range count * size {
			all = append(all, fmt.Sprintf(format, i+2))
		}
		return strings.Join(all, between)
	}
	in := func(inputs ...string) []string { return inputs }
	news := strings.TrimSpace(strings.Repeat("the train is late again ", size))
	return []feature{
		{name: "time", action: "get_time", inputs: in("what time is it in Tokyo")},
		{name: "timer", action: "set_timer", inputs: in("set a timer for five hours"), grows: true},
		{name: "timer's status", action: "get_timer", inputs: in("how long is left on my timers"), grows: true},
		{name: "alarm", action: "set_alarm", inputs: in("set an alarm for six thirty in the morning", "set an alarm for seven in the morning"), phone: true},
		{name: "alarms", action: "list_alarms", inputs: in("list my alarms")},
		{name: "reminder", action: "set_reminder", inputs: in("remind me in nine hours to water the garden"), grows: true},
		{name: "reminders", action: "list_reminders", inputs: in("what are my reminders"), grows: true},
		{name: "adding to a list", action: "add_to_list", inputs: in("add " + terms(1, "jar %d", ", ") + " to my shopping list"), said: in("put milk on my shopping list"), grows: true},
		{name: "reading a list", action: "read_list", inputs: in("what is on my shopping list"), grows: true},
		{name: "taking a note", action: "take_note", inputs: in("remember that the spare key is under the blue pot"), grows: true},
		{name: "recalling a note", action: "read_notes", inputs: in("where did I put the ladder"), grows: true},
		{name: "logging", action: "add_to_log", inputs: in("I watered the plants"), grows: true},
		{name: "asking the log", action: "read_log", inputs: in("when did I last feed the cat"), grows: true},
		{name: "free time", action: "check_free", inputs: in("am I free tomorrow afternoon"), grows: true},
		{name: "adding an event", action: "add_event", inputs: in("add lunch with Sam tomorrow at one"), grows: true},
		{name: "the day", action: "get_day", inputs: in("what does my day look like"), grows: true},
		{name: "actions for later", action: "list_later", inputs: in("what is set for later")},
		{name: "arithmetic", action: "calculate", inputs: in("what is " + terms(4, "17/%d", " + ")), said: in("what is twelve times seventeen"), grows: true},
		{name: "calculus", action: "calculate", inputs: in("integrate " + terms(2, "x^2 cos(%dx)", " + ")), said: in("what is the derivative of x squared"), grows: true},
		{name: "units", action: "convert_units", inputs: in("convert seventy miles to kilometers")},
		{name: "weather", action: "get_weather", inputs: in("what is the weather in London")},
		{name: "web", action: "search_web", inputs: in("search the web for small brown birds"), grows: true},
		{name: "reading mail", action: "read_mail", inputs: in("check my email"), grows: true},
		{name: "sending mail", action: "send_mail", inputs: in("send an email to ann@example.org saying " + news), said: in("reply to the last email saying " + news), confirmed: true, grows: true},
		{name: "feed report", action: "get_report", inputs: in("give me the report on river"), grows: true},
		{name: "sending an SMS", action: "send_sms", inputs: in("send a text to Sam saying " + news), confirmed: true, phone: true, grows: true},
		{name: "reading SMS", action: "read_sms", inputs: in("read my text messages"), phone: true, grows: true},
		{name: "call", action: "make_call", inputs: in("call Sam"), confirmed: true, phone: true, grows: true},
		{name: "app", action: "open_app", inputs: in("open settings"), phone: true, grows: true},
		{name: "Wi-Fi", action: "toggle_wifi", inputs: in("turn off the wifi", "turn on the wifi"), phone: true},
		{name: "torch", action: "set_torch", inputs: in("turn on the flashlight"), phone: true},
		{name: "volume", action: "set_volume", inputs: in("set the volume to fifty percent"), phone: true},
		{name: "brightness", action: "set_brightness", inputs: in("set the brightness to fifty percent"), phone: true},
		{name: "battery", action: "get_battery", inputs: in("what is my battery level"), phone: true},
		{name: "media", action: "control_media", inputs: in("pause the music"), phone: true},
		{name: "location", action: "get_location", inputs: in("where am I"), phone: true},
		{name: "call log", action: "read_calls", inputs: in("any missed calls"), phone: true},
		{name: "contact's number", action: "get_contact", inputs: in("what is the phone number for Sam"), phone: true, grows: true},
		{name: "notifications", action: "read_notifications", inputs: in("read my notifications"), phone: true},
		{name: "copying", action: "copy_text", inputs: in("copy " + news + " to the clipboard"), phone: true, grows: true},
		{name: "ringer", action: "get_volume", inputs: in("is my phone on silent"), phone: true},
		{name: "storage", action: "get_storage", inputs: in("how much storage is left")},
		{name: "directions", action: "navigate", inputs: in("navigate to the station"), phone: true},
		{name: "music by name", action: "play_music", inputs: in("play something by the Beatles"), phone: true},
		{name: "Tasker", action: "run_task", inputs: in("run the tasker task good night"), confirmed: true, phone: true},
		{name: "stopwatch", action: "control_stopwatch", inputs: in("restart the stopwatch")},
		{name: "dice", action: "roll_dice", inputs: in("roll two dice")},
		{name: "spelling", action: "spell_word", inputs: in("how do you spell necessary")},
		{name: "ingredient", action: "weigh_ingredient", inputs: in("how many grams is a cup of flour")},
		{name: "currency", action: "convert_currency", inputs: in("convert fifty euros to dollars")},
		{name: "feeds import", inputs: in(readings(size)), grows: true, command: func(_ context.Context, box *sandbox, input string) ([]string, error) {
			feeds, _ := filepath.Glob(box.file("feed*.csv"))
			name := fmt.Sprint("feed", len(feeds))
			return in("feeds", "import", name, box.file(name+".csv")), box.write(name+".csv", input)
		}},
		{name: "feeds export", inputs: in("river"), grows: true, command: func(_ context.Context, _ *sandbox, input string) ([]string, error) {
			return in("feeds", "export", input), nil
		}},
		{name: "say", inputs: in(news), grows: true, command: func(_ context.Context, box *sandbox, input string) ([]string, error) {
			return in("say", "--speak-to", box.file("said.wav"), input), nil
		}},
		{name: "transcribe", inputs: in(news), grows: true, command: func(ctx context.Context, box *sandbox, input string) ([]string, error) {
			_, err := speak(ctx, "rms", input, box.file("speech.wav"))
			return in("transcribe", box.file("speech.wav")), err
		}},
	}, nil
}

// modelFeatures takes its texts from the evaluation data.
func modelFeatures(r *run, size int) ([]feature, error) {
	passages, err := r.passages(2, 110*size)
	if err != nil {
		return nil, err
	}
	short, err := r.passages(2, 11*size)
	if err != nil {
		return nil, err
	}
	// Plain sentences, since one that is held back would end the measure.
	sentences := make([]string, 2)
	things := strings.Fields("house garden car table door book city school river kitchen")
	for _, thing := range things[:size] {
		sentences[0] += " I think that the " + thing + " is very big."
		sentences[1] += " My friend wants to see the new " + thing + "."
	}
	both := func(format string, texts []string) []string {
		return []string{fmt.Sprintf(format, texts[0]), fmt.Sprintf(format, texts[1])}
	}
	chats := []string{"write a short poem about the sky", "write a short poem about birds"}
	if size > 1 {
		chats = both("Reword this in simple words: %s", short)
	}
	return []feature{
		{name: "chat", action: "chat", inputs: chats, grows: true},
		{name: "translating", action: "translate", model: translatingModel, inputs: both("translate this into Spanish:%s", sentences), grows: true},
		{name: "summarising", action: "summarize", inputs: both("summarize this: %s", passages), said: both("summarize this %s", []string{
			"the train was late again this morning so we walked to the office and missed the first meeting of the day",
			"the shop on the corner has closed and the owner says that she will open a bigger one near the station",
		}), grows: true},
		{name: "analysing", inputs: passages[:2], grows: true},
	}, nil
}

func readings(size int) string {
	var rows strings.Builder
	for i := range 10_000 * size {
		fmt.Fprintf(&rows, "%d,%d.%02d\n", 1600000000+60*i, 3+i%7, i*37%100)
	}
	return rows.String()
}

// grow fills the home. For each unit of size it gets 50 items, 5 reminders, 10,000 readings, 100 contacts, 50 SMS, 20 apps,
// 20 entries in the log, 100 notes and 500 events.
func (h *household) grow(ctx context.Context, size int) (err error) {
	call := func(action string, params object) {
		encoded, _ := json.Marshal(params)
		err = errors.Join(err, h.do(ctx, "tool", "call", action, string(encoded)))
	}
	for i := 5 * h.size; i < 5*size && err == nil; i++ {
		var items []string
		for j := range 10 {
			items = append(items, fmt.Sprint("tin ", 10*i+j))
		}
		call("add_to_list", object{"list": "shopping", "item": strings.Join(items, ", ")})
		call("set_reminder", object{"text": fmt.Sprint("water plant ", i), "when": fmt.Sprintf("in %d days at noon", i+2)})
	}
	for i := 20 * h.size; i < 20*size && err == nil; i++ {
		call("add_to_log", object{"what": []string{"fed the cat", fmt.Sprint("ran lap ", i)}[i%2], "when": fmt.Sprintf("%d hours ago", i+1)})
	}
	if err == nil {
		err = h.growNotesAndEvents(size)
	}
	contacts, inbox, apps := []object{{"name": "Sam", "number": "+12025550199"}}, []object{}, ""
	for i := range 100 * size {
		contacts = append(contacts, object{"name": fmt.Sprint("Supplier ", i), "number": fmt.Sprintf("+1%d55501%02d", 202+i/100, i%100)})
		if i%2 == 0 {
			inbox = append(inbox, object{"_id": i + 1, "read": i%4 == 0, "number": contacts[i]["number"], "received": "2020-03-02 09:15:00", "body": "It has come."})
		}
		if i%5 == 0 {
			apps += fmt.Sprintf(" org.example.tool%d/.Main", i)
		}
	}
	encode := func(rows []object) string {
		encoded, _ := json.Marshal(rows)
		return string(encoded)
	}
	h.size = size
	return errors.Join(err, h.write("contacts", encode(contacts)), h.write("inbox", encode(inbox)), h.write("apps", apps),
		h.write("river.csv", readings(size)), h.do(ctx, "feeds", "import", "river", h.file("river.csv")),
		h.do(ctx, "down"), os.RemoveAll(filepath.Join(h.Home.State, "plugins", "phone")), h.online.grow(size))
}

// growNotesAndEvents writes the files as another program would. One event in fifty is a weekly series.
func (h *household) growNotesAndEvents(size int) error {
	notes, events := filepath.Join(h.root(), "notes"), filepath.Join(h.Home.PluginData("calendar"), "events")
	err := errors.Join(os.MkdirAll(notes, 0o700), os.MkdirAll(events, 0o700))
	for i := 0; i < 100*size && err == nil; i++ {
		err = os.WriteFile(filepath.Join(notes, fmt.Sprint(i, ".md")), fmt.Appendf(nil, "ladder %d is in shed %d\n", i, i%7), 0o600)
	}
	var calendar strings.Builder
	for i := range 500 * size {
		start := wallclock.Now().Add(time.Duration(100*size-i) * 7 * time.Hour).Format("20060102T150000")
		fmt.Fprintf(&calendar, "BEGIN:VEVENT\nUID:%d\nSUMMARY:Visit %d\nDTSTART;TZID=Europe/London:%s\nDURATION:PT30M\n", i, i, start)
		if i%50 == 0 {
			calendar.WriteString("RRULE:FREQ=WEEKLY\n")
		}
		calendar.WriteString("END:VEVENT\n")
	}
	return errors.Join(err, os.WriteFile(filepath.Join(events, "visits.ics"), []byte("BEGIN:VCALENDAR\n"+calendar.String()+"END:VCALENDAR\n"), 0o600))
}

// standInForPhone puts the tests' stand-ins for Termux's commands on a sandbox's PATH. On
// a phone it does not, since a command that they lack would really act.
func standInForPhone(box *sandbox) (bool, error) {
	standIns, _ := filepath.Glob(installed.Path("../clients/testbed/testdata/termux/*"))
	if runtime.GOOS == "android" || standIns == nil {
		cli.Note("the phone's actions are left out: they are timed only in a checkout, on Linux")
		return false, nil
	}
	box.env = append(box.env, "PHONE="+box.file(""))
	var err error
	for _, path := range standIns {
		err = errors.Join(err, os.Symlink(path, box.file(filepath.Base(path))))
	}
	return true, err
}
