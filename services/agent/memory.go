package agent

import (
	"context"
	"database/sql"
	"time"

	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/services/agent/router"
	"pipit/services/platform/disk"
	"pipit/services/platform/sqlite"
)

// Times are Unix milliseconds.
const memorySchema = `CREATE TABLE dialogues (
	conversation TEXT PRIMARY KEY,
	at           INTEGER NOT NULL,
	state        TEXT NOT NULL -- JSON
);
CREATE TABLE turns (
	id           INTEGER PRIMARY KEY,
	conversation TEXT NOT NULL,
	at           INTEGER NOT NULL,
	request      TEXT NOT NULL,
	reply        TEXT NOT NULL,
	status       INTEGER NOT NULL,
	actions      TEXT NOT NULL, -- parted by spaces
	untrusted    INTEGER NOT NULL
);
CREATE INDEX turns_by_time ON turns (at)`

const addSource = `ALTER TABLE turns ADD COLUMN source INTEGER NOT NULL DEFAULT 0`

// commits holds no text. It leads from a turn to its calls in the tools service's journal.
const addCommits = `ALTER TABLE turns ADD COLUMN answer TEXT NOT NULL DEFAULT ''; -- the answer's ID
ALTER TABLE dialogues ADD COLUMN thread TEXT; -- JSON
CREATE INDEX unended_turns ON turns (answer) WHERE status = 0;
CREATE TABLE commits (
	answer TEXT NOT NULL,
	call   TEXT NOT NULL,
	alone  INTEGER NOT NULL, -- it was the request's only command
	at     INTEGER NOT NULL
);
CREATE INDEX commits_by_answer ON commits (answer)`

// A conversation that has been quiet this long is over.
const dialogueLasts = 30 * time.Minute

// dialogue is what the next turn of a conversation may refer to. It holds nothing untrusted.
type dialogue struct {
	Pending *pending     `json:",omitempty"`
	Focus   router.Focus `json:",omitempty"`
	// Reply is the last one, to say again.
	Reply  string         `json:",omitempty"`
	Source agentv1.Source `json:",omitempty"`
	// Failed is set if Reply only tells of a failure, and so is no text to send or keep.
	Failed bool `json:",omitempty"`
	// Reading is what the last reply was read from, if anything.
	Reading *reading `json:",omitempty"`
	// Chat is what the model has been asked and has written, in a conversation with it or of one piece of writing.
	Chat []exchange `json:",omitempty"`
	// ChatsUntil is when a conversation with the model lapses.
	ChatsUntil time.Time `json:",omitzero"`
}

// pending is a command that waits for the user's next turn.
type pending struct {
	router.Question
	// Status and Text are how it was asked, and Began is when its request came.
	Status         agentv1.Status
	Text           string
	Began, Expires time.Time
	// AskedBy is the ID of the answer that put the question. It is set when the turn is stored.
	AskedBy string
	// CommitID is set if the tools service holds the call for a yes.
	CommitID string
	// Rest is the commands that came after it in the same request.
	Rest []router.Decision
}

func (p *pending) wantsYes() bool { return p.Param == "" }

type exchange struct{ Request, Reply string }

// memory keeps conversations on disk, so that they outlive the process.
type memory struct {
	db        *sql.DB
	retention time.Duration
}

// openMemory falls back on a database in RAM if the file is damaged or has no room, so that requests are still answered.
func openMemory(path string, retention time.Duration) (memory, error) {
	migrations := []string{memorySchema, addSource, addCommits, formulasSchema}
	db, err := sqlite.OpenEssential(path, sqlite.SurvivesKill, migrations...)
	if sqlite.IsStorageFault(err) {
		return memory{sqlite.InMemory(err, migrations...), retention}, nil
	}
	m := memory{db, retention}
	if err == nil && retention == 0 {
		// If there are turns, the history has just been switched off, and the dialogues hold the same words.
		err = m.write(context.Background(), func(tx *sql.Tx) error {
			_, err := tx.Exec(`DELETE FROM dialogues WHERE EXISTS (SELECT 1 FROM turns)`)
			return err
		})
	}
	return m, err
}

// carryOn runs work, and runs it again in RAM if the file fails it.
func (m memory) carryOn(work func() error) error {
	err := work()
	if sqlite.FallBack(m.db, err) {
		return work()
	}
	return err
}

func (m memory) write(ctx context.Context, work func(*sql.Tx) error) error {
	return m.carryOn(func() error { return sqlite.Transact(ctx, m.db, work) })
}

// warning tells the user that turns are not being kept, or is "".
func (m memory) warning() string {
	switch trouble := sqlite.Trouble(m.db); {
	case trouble == nil:
		return ""
	case disk.IsFull(trouble):
		return "no history is being kept, because the disk is full"
	default:
		return "no history is being kept, because " + trouble.Error()
	}
}
