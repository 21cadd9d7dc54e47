package notes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipit/plugins/sdk"
	"pipit/plugins/sdk/sdktest"
)

func newHost(t *testing.T, libraryFails error) (h *sdktest.Host, root string) {
	root = filepath.Join(t.TempDir(), "notes")
	h = sdktest.New(t, (&folder{refresh: func(context.Context, *sdk.Call, string) error { return libraryFails }}).plugin())
	h.Configure(fmt.Sprintf(`{"Folder": %q}`, root))
	return h, root
}

func recalls(t *testing.T, h *sdktest.Host, params, want string) {
	t.Helper()
	if got := h.Call("read_notes", params); !strings.HasSuffix(got.Reply, " you noted: "+want+".") || !got.Untrusted {
		t.Errorf("%s gives %q, not %q", params, got, want)
	}
}

func TestANoteIsAFileAndAnswersOnlyWhatItSays(t *testing.T) {
	h, _ := newHost(t, nil)
	h.Expect("read_notes", `{}`, "You have no notes.")
	taken := h.Expect("take_note", `{"text": "the spare key is with the neighbours"}`, "Noted: the spare key is with the neighbours.")
	path := taken.Result["file"].(string)
	if content, _ := os.ReadFile(path); string(content) != "the spare key is with the neighbours\n" || !strings.HasSuffix(path, " spare key neighbours.md") {
		t.Errorf("%s holds %q", path, content)
	}
	for _, text := range []string{"I parked on level 2", "I parked on level 5", "meet Jo in the park", "renew passport in June", "the cafe's Wi-Fi password is fern", "../../x"} {
		h.Call("take_note", fmt.Sprintf(`{"text": %q}`, text))
	}
	recalls(t, h, `{"about": "key", "thing": "spare", "where": true}`, "the spare key is with the neighbours")
	recalls(t, h, `{"about": "parked", "where": true}`, "I parked on level 5")
	recalls(t, h, `{"about": "cafe's wifi", "thing": "password"}`, "the cafe's Wi-Fi password is fern")
	recalls(t, h, `{"which": "last"}`, "../../x")
	for _, params := range []string{`{"about": "my passport", "where": true}`, `{"about": "hotel wifi password"}`, `{"about": "it"}`, `{"when": "last year"}`} {
		h.Expect("read_notes", params, "I have no note of that.")
	}
}

func TestTheUsersOwnFilesAreReadAndLeftAlone(t *testing.T) {
	h, root := newHost(t, nil)
	path := filepath.Join(root, "house", "Codes.md")
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	for _, code := range []string{"9021", "77"} {
		if err := os.WriteFile(path, []byte("\ufeff# Gate\r\n- code "+code+"\r\n\r\n# Shed\r\n- painted green\r\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		recalls(t, h, `{"about": "gate code"}`, "Gate: code "+code)
	}
	h.Expect("read_notes", `{"about": "shed code"}`, "I have no note of that.")
	h.Expect("forget_note", `{"which": "all"}`, "that is part of a longer note, which I leave to you to edit: "+path)
}

func TestForgettingRemovesJustWhatWasReadBack(t *testing.T) {
	h, _ := newHost(t, nil)
	first := h.Call("take_note", `{"text": "the gate code is 1"}`).Result
	second := h.Call("take_note", `{"text": "the gate code is 1"}`).Result
	if undo := h.Expect("forget_note", fmt.Sprintf(`{"reference": %q}`, second["reference"]), "I deleted that note."); undo.ReadBack != "" {
		t.Errorf("an undo asks %q", undo.ReadBack)
	}
	waiting := h.Prepare("forget_note", `{"about": "gate code"}`)
	if waiting.ReadBack != `Forget the note "the gate code is 1"?` {
		t.Fatalf("got %q", waiting)
	}
	_ = os.WriteFile(first["file"].(string), []byte("the gate code is 22\n"), 0o600)
	if got := h.Commit(waiting).String(); got != "that note has been changed or deleted meanwhile, so I left it" {
		t.Errorf("got %q", got)
	}
	h.Expect("forget_note", `{"about": "gate code"}`, "I deleted that note.")
	h.Expect("read_notes", `{}`, "You have no notes.")
}

func TestANoteIsKeptWithoutTheLibrary(t *testing.T) {
	h, _ := newHost(t, errors.New("down"))
	h.Expect("take_note", `{"text": "oil the gate"}`, "Noted: oil the gate. It is saved, but the library has not read it yet.")
	recalls(t, h, `{"about": "gate"}`, "oil the gate")
}

func TestAQuestionIsAnsweredByTheNoteThatHasItsWords(t *testing.T) {
	h, _ := newHost(t, nil)
	for _, text := range []string{"Theo is a size 9 in shoes", "lent Tom twenty quid,", "the boiler pressure should be 1.5 bar", "Maisie has PE on Tuesdays"} {
		h.Call("take_note", fmt.Sprintf(`{"text": %q}`, text))
	}
	recalls(t, h, `{"question": "size shoes does Theo take"}`, "Theo is a size 9 in shoes")
	recalls(t, h, `{"question": "much does Tom owe me"}`, "lent Tom twenty quid")
	if got := h.Call("read_notes", `{"question": "days does Maisie need her PE kit"}`).Reply; !strings.HasPrefix(got, "The nearest") {
		t.Errorf("a note that lacks a word gives %q", got)
	}
	for _, question := range []string{"size shoes does Maisie take", "a boiler", "do I bleed the boiler", "it"} {
		h.Expect("read_notes", fmt.Sprintf(`{"question": %q}`, question), "I have no note of that.")
	}
}

func TestAddingToANote(t *testing.T) {
	h, _ := newHost(t, nil)
	h.Expect("take_note", `{"text": "purple ones", "adds": true}`, "I have no such note to add to")
	h.Expect("take_note", `{"text": "that"}`, "What should I note?")
	h.Call("take_note", `{"text": "Maisie wants skates."}`)
	h.Expect("take_note", `{"text": "remember Ava has the key,"}`, "Noted: Ava has the key.")
	h.Expect("take_note", `{"text": "purple ones", "adds": true, "about": "skates"}`, "The note now says: Maisie wants skates; purple ones.")
	if added := h.Expect("take_note", `{"text": "size 2", "adds": true}`, "The note now says: Maisie wants skates; purple ones; size 2."); added.Result["reference"] != nil {
		t.Error("an undo would delete the whole note")
	}
}
