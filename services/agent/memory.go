package agent

import (
	"context"
	"database/sql"
	"time"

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

// dialogue is what the next turn of a conversation may refer to. It holds nothing that a tool said.
type dialogue struct {
	Pending *pending   `json:",omitempty"`
	Last    *done      `json:",omitempty"`
	Chat    []exchange `json:",omitempty"`
}

// pending is an action that waits for the user's next turn.
type pending struct {
	Decision router.Decision
	Expires  time.Time
	// AskedBy is the ID of the answer that put the question. It is set when the turn is stored.
	AskedBy string
	// CommitID is set if it waits for a yes, and Param if for a value.
	CommitID string
	Param    string
	Choices  []string
	// Rest is the commands that came after it in the same request.
	Rest []router.Decision
}

// done is the action of the turn before.
type done struct {
	Decision router.Decision
	At       time.Time
	// Undo takes it back, if its manifest says how.
	Undo   *router.Decision
	Failed bool `json:",omitempty"`
	// Earlier is the command before it in the same request.
	Earlier *done `json:",omitempty"`
}

type exchange struct{ Request, Reply string }

// memory keeps conversations on disk, so that they outlive the process.
type memory struct {
	db        *sql.DB
	retention time.Duration
}

// openMemory falls back on a database in RAM if the file is damaged or has no room, so that requests are still answered.
func openMemory(path string, retention time.Duration) (memory, error) {
	migrations := []string{memorySchema, addSource, addCommits}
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
