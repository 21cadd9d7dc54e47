package library

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/clients/testbed"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	libraryv1 "pipit/proto/pipit/library/v1"
	"pipit/proto/rpc"
)

// home is a pipit with a copy of the vault, which is not yet in its library.
type home struct {
	*testbed.Pipit
	libraryv1.LibraryServiceClient
	t     *testing.T
	vault string
}

func newHome(t *testing.T) *home {
	t.Parallel()
	testbed.Model(t, "distilbert-squad")
	p := testbed.New(t, "offline = true")
	h := &home{p, libraryv1.NewLibraryServiceClient(p.Conn(rpc.Library)), t, filepath.Join(t.TempDir(), "vault")}
	if err := os.CopyFS(h.vault, os.DirFS("testdata/vault")); err != nil {
		t.Fatal(err)
	}
	return h
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func (h *home) ask(request *libraryv1.AskRequest) *libraryv1.AskResponse {
	h.t.Helper()
	response, err := h.LibraryServiceClient.Ask(h.t.Context(), request)
	if err != nil {
		h.t.Fatalf("%v: %v", request, err)
	}
	if !strings.Contains(response.Citation.GetText(), response.Answer) || !strings.Contains(response.Citation.GetPassage(), response.Citation.GetText()) {
		h.t.Errorf("the answer is not in its sentence, or that in its passage: %v", response)
	}
	return response
}

// answers checks that the answer has some words in it, or that there is none.
func (h *home) answers(question, want string) *libraryv1.Citation {
	h.t.Helper()
	got := h.ask(&libraryv1.AskRequest{Question: question})
	if !strings.Contains(got.Answer, want) || want == "" && got.Answer != "" {
		h.t.Errorf("%s: got %v, want %q", question, got, want)
	}
	return got.Citation
}

func (h *home) indexHas(word string) bool {
	files, _ := filepath.Glob(h.Home.Database(rpc.Library) + "*")
	for _, file := range files {
		if content, _ := os.ReadFile(file); bytes.Contains(content, []byte(word)) {
			return true
		}
	}
	return false
}

func TestAVaultAnswersWhatItSaysAndNothingElse(t *testing.T) {
	h := newHome(t)
	h.Must("library", "add", h.vault)
	content, _ := os.ReadFile("testdata/questions.txt")
	var missed []string
	for _, line := range strings.Split(strings.TrimSpace(string(content)), "\n")[1:] {
		question, want, _ := strings.Cut(line, "|")
		want = strings.TrimSpace(want)
		switch got := h.ask(&libraryv1.AskRequest{Question: question}); {
		case got.Answer == "" && want != "":
			missed = append(missed, question)
		case got.Answer != "" && (want == "" || !strings.Contains(got.Answer, want)):
			t.Errorf("%s: got %v, want %q", question, got, want)
		}
	}
	write(t, filepath.Join(h.vault, "Airport.txt"), "Parked on level 3, row F")
	if got := h.ask(&libraryv1.AskRequest{Question: "where did I park", OwnOnly: true}); got.Citation.GetTitle() != "Airport" {
		t.Errorf("a terse note gives %v", got)
	}
	if len(missed) > 4 {
		t.Errorf("it has no answer to %q", missed)
	}
}

func TestChangesAreFollowed(t *testing.T) {
	h := newHome(t)
	h.Must("library", "add", h.vault)
	const question = "where is the tent"
	note, moved := filepath.Join(h.vault, "New", "Camping.md"), filepath.Join(h.vault, "Moved")
	for _, restart := range []bool{false, true} {
		change := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
			if restart {
				h.Must("down")
				h.Must("up")
			}
		}
		write(t, note, "The tent is in the attic.")
		change(nil)
		h.answers(question, "attic")
		change(os.WriteFile(note, []byte("The tent is in the porch."), 0o600))
		h.answers(question, "porch")
		change(os.Rename(filepath.Dir(note), moved))
		if cited := h.answers(question, "porch"); cited.GetLocation() != filepath.Join(moved, "Camping.md") {
			t.Errorf("it cites %v", cited)
		}
		change(os.RemoveAll(moved))
		h.answers(question, "")
	}
}

func TestADeletedFileIsErasedSoonAfterAQuestion(t *testing.T) {
	h := newHome(t)
	note := filepath.Join(h.vault, "safe.md")
	write(t, note, "The safe's password is zugzwang.")
	if h.Must("library", "add", h.vault); !h.indexHas("zugzwang") {
		t.Fatal("the test cannot see the index")
	}
	_ = os.Remove(note)
	h.answers("what is the safe's password", "")
	testbed.Eventually(t, "the note is erased", func() bool { return !h.indexHas("zugzwang") })
}

func TestRefreshAddsAtOnceAndErasesForGood(t *testing.T) {
	h := newHome(t)
	h.Must("library", "add", h.vault)
	notes := filepath.Join(h.vault, ".own")
	note := filepath.Join(notes, "safe.md")
	refresh := func(path string) {
		if _, err := h.Refresh(t.Context(), &libraryv1.RefreshRequest{Path: path}); err != nil {
			t.Fatal(err)
		}
	}
	write(t, note, "The safe's password is zugzwang.")
	refresh(notes)
	if h.answers("what is the safe's password", "zugzwang"); !h.indexHas("zugzwang") {
		t.Fatal("the test cannot see the index")
	}
	_ = os.Remove(note)
	h.answers("what is the safe's password", "") // the question notices first
	if refresh(note); h.indexHas("zugzwang") {
		t.Error("the deleted note is still in the index")
	}
	h.Must("library", "rm", h.vault)
	if listed := h.Must("library", "list"); h.indexHas("stopcock") || !strings.HasPrefix(listed, notes) {
		t.Errorf("the vault is still in the index, or the list is %q", listed)
	}
	if _, err := h.More(t.Context(), &libraryv1.MoreRequest{Document: filepath.Join(h.vault, "Bike lock.txt")}); status.Code(err) != codes.NotFound {
		t.Errorf("a file outside the library gives %v", err)
	}
}

const leasePDF = `%PDF-1.1
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 200]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 66>>stream
BT /F 12 Tf 20 100 Td (The lease ends on 31 January 2029.) Tj ET
endstream endobj
trailer<</Root 1 0 R>>`

func TestWhatCannotBeReadIsNamedAndSkipped(t *testing.T) {
	testbed.Program(t, "pdftotext")
	h := newHome(t)
	for name, content := range map[string]string{"lease.pdf": leasePDF, "torn.pdf": "%PDF-1.4 torn", "binary.txt": "\x00\x01", "empty.md": "", "photo.jpg": "\xff"} {
		write(t, filepath.Join(h.vault, name), content)
	}
	if err := syscall.Mkfifo(filepath.Join(h.vault, "pipe.txt"), 0o600); err != nil || os.Symlink(h.vault, filepath.Join(h.vault, "Home", "loop")) != nil {
		t.Fatal(err)
	}
	added := h.Run("library", "add", h.vault)
	if added.Code != 0 || !strings.Contains(added.Stdout, "12 documents, 2 skipped") || !strings.Contains(added.Stderr, "binary.txt: it is binary") || !strings.Contains(added.Stderr, "torn.pdf: pdftotext") {
		t.Errorf("got %+v", added)
	}
	h.answers("when does the lease end", "31 January 2029")
	h.answers(`stopcock" OR * NEAR( ^ -`, "")
	for path, want := range map[string]string{"photo.jpg": "is not a folder", "absent": "there is no folder"} {
		if refused := h.Run("library", "add", filepath.Join(h.vault, path)); refused.Code == 0 || !strings.Contains(refused.Stderr, want) {
			t.Errorf("%s: %+v", path, refused)
		}
	}
}

func TestIndexingSurvivesAKill(t *testing.T) {
	h := newHome(t)
	const notes = 3 * mostPostings // so that their words are common
	for i := range notes {
		write(t, filepath.Join(h.vault, "Boxes", fmt.Sprintf("b%d.txt", i)), fmt.Sprintf("Box %d holds jars, and stands on shelf %d.", i, 7000+i))
	}
	write(t, filepath.Join(h.vault, "Boxes", "odd.txt"), "The box of fossils stands on the landing.")
	h.Must("up")
	for response, err := range rpc.Receive(h.Add(t.Context(), &libraryv1.AddRequest{Path: h.vault})) {
		if err != nil || response.Source != nil {
			break
		}
		running, _ := h.Launcher().Status(t.Context(), &launcherv1.StatusRequest{})
		for _, service := range running.GetServices() {
			if service.Name == rpc.Library && service.Pid > 0 {
				_ = syscall.Kill(int(service.Pid), syscall.SIGKILL)
			}
		}
	}
	if added := h.Must("library", "add", h.vault); !strings.Contains(added, fmt.Sprintf(" %d documents", notes+11)) {
		t.Errorf("got %q", added)
	}
	h.answers("which shelf does box 1234 stand on", "8234")
	h.answers("where does the box of fossils stand", "landing")
}

// A PNG of one pixel, since zimwriterfs wants an icon.
const icon = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x00\x00\x00\x00:~\x9bU\x00\x00\x00\nIDATx\x9cc`\x00\x00\x00\x02\x00\x01H\xaf\xa4q\x00\x00\x00\x00IEND\xaeB`\x82"

func TestAZIMFileIsSearchedInPlace(t *testing.T) {
	testbed.Program(t, "kiwix-serve")
	writer := testbed.Program(t, "zimwriterfs")
	h, site := newHome(t), t.TempDir()
	lighthouse, _ := os.ReadFile("testdata/vault/Lighthouse.html")
	page := func(title, text string) string {
		return fmt.Sprintf("<html><head><title>%s</title></head><body><h1>%[1]s</h1><p>%s</p></body></html>", title, text)
	}
	for name, content := range map[string]string{
		"icon.png": icon, "index.html": page("Welcome", "A few articles."), "A/Skerry_Point_lighthouse.html": string(lighthouse),
		"A/Orrin_&_Tèa?.html": page("Orrin", "Orrin is an island with 412 inhabitants. Its ferry sails from Port Ellery."),
		"A/Crewe.html":        page("Crewe", "Crewe may refer to:"),
	} {
		write(t, filepath.Join(site, name), content)
	}
	file := filepath.Join(t.TempDir(), "My wiki+é.zim")
	if output, err := exec.Command(writer, "-w", "index.html", "-I", "icon.png", "-l", "eng", "-t", "Test", "-d", "Test", "-c", "pipit", "-p", "pipit", "-n", "test", site, file).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if added := h.Must("library", "add", file); !strings.Contains(added, "4 articles") {
		t.Errorf("got %q", added)
	}
	h.answers("where does the orrin ferry sail from", "Port Ellery")
	h.answers("who designed the eiffel tower", "")
	cited := h.answers("who was the engineer that designed the lighthouse at skerry point", "Matthias Crewe")
	if cited.GetTitle() != "Skerry Point lighthouse" || !strings.HasPrefix(cited.Location, file+"#") || strings.Contains(cited.Passage, "[1]") || h.indexHas("granite") {
		t.Fatalf("it cites %v, or has indexed the file", cited)
	}
	if got := h.ask(&libraryv1.AskRequest{Question: "where did he die", Document: cited.Location}); got.Answer != "Lisbon" {
		t.Errorf("the follow-up gives %v", got)
	}
	if got := h.ask(&libraryv1.AskRequest{Question: "what is orrin"}); !got.Opening || !strings.HasPrefix(got.Citation.Text, "Orrin is an island") {
		t.Errorf("the subject gives %v", got)
	}
	if got := h.ask(&libraryv1.AskRequest{Question: "where does the orrin ferry sail from", OwnOnly: true}); got.Citation != nil {
		t.Errorf("the user's own folders give %v", got)
	}
	whole, _ := os.ReadFile(file)
	write(t, file+"-cut.zim", string(whole[:len(whole)/2]))
	if refused := h.Run("library", "add", file+"-cut.zim"); refused.Code != 1 || !strings.Contains(refused.Stderr, "damaged or cut short") {
		t.Errorf("got %+v", refused)
	}
	_ = os.Remove(file)
	if listed := h.Must("library", "list"); !strings.Contains(listed, "is missing") {
		t.Errorf("got %q", listed)
	}
}
