package swarm

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"golang.org/x/sync/singleflight"
	"google.golang.org/protobuf/proto"

	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/services/platform/sqlite"
)

const schema = `CREATE TABLE jobs (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	request BLOB,         -- a SubmitRequest; erased when the job ends
	job     BLOB NOT NULL -- a Job; it has its report once it has ended
);
CREATE TABLE results (
	job    INTEGER NOT NULL REFERENCES jobs,
	role   TEXT NOT NULL,
	part   TEXT NOT NULL,
	result BLOB NOT NULL,
	PRIMARY KEY (job, role, part)
);
CREATE TABLE derived (
	key   TEXT PRIMARY KEY,
	value BLOB NOT NULL,
	at    INTEGER NOT NULL -- Unix seconds
)`

const (
	keptJobs    = 20
	keptDerived = 32
)

// store holds the jobs, their finished sub-tasks, and what was derived from the models.
type store struct {
	db       *sql.DB
	deriving singleflight.Group
}

func openStore(path string) (*store, error) {
	db, err := sqlite.OpenEssential(path, sqlite.SurvivesKill, schema)
	return &store{db: db}, err
}

func encode(message proto.Message) []byte {
	encoded, _ := proto.Marshal(message) // its strings were checked on the way in
	return encoded
}

func (s *store) add(ctx context.Context, request *swarmv1.SubmitRequest, job *swarmv1.Job) error {
	return sqlite.Transact(ctx, s.db, func(tx *sql.Tx) error {
		return tx.QueryRow(`INSERT INTO jobs (request, job) VALUES (?, ?) RETURNING id`, encode(request), encode(job)).Scan(&job.Id)
	})
}

func (s *store) write(query string, args ...any) error {
	return sqlite.Transact(context.Background(), s.db, func(tx *sql.Tx) error {
		_, err := tx.Exec(query, args...)
		return err
	})
}

// jobs reads those that meet a condition, newest first.
func (s *store) jobs(ctx context.Context, condition string, args ...any) (all []*swarmv1.Job, err error) {
	type row struct {
		id  int64
		job []byte
	}
	rows, err := sqlite.Select(ctx, s.db, func(r *row) []any { return []any{&r.id, &r.job} }, `SELECT id, job FROM jobs WHERE `+condition+` ORDER BY id DESC`, args...)
	for _, r := range rows {
		job := &swarmv1.Job{}
		err = errors.Join(err, proto.Unmarshal(r.job, job))
		job.Id = r.id
		all = append(all, job)
	}
	return all, err
}

func (s *store) request(job int64) (*swarmv1.SubmitRequest, error) {
	request := &swarmv1.SubmitRequest{}
	encoded, err := s.lookUp(`SELECT request FROM jobs WHERE id = ?`, job)
	return request, errors.Join(err, proto.Unmarshal(encoded, request))
}

// end keeps the report, and forgets the text.
func (s *store) end(job *swarmv1.Job) error {
	return sqlite.Erase(context.Background(), s.db, func(tx *sql.Tx) error {
		_, kept := tx.Exec(`UPDATE jobs SET request = NULL, job = ? WHERE id = ?`, encode(job), job.Id)
		_, cleared := tx.Exec(`DELETE FROM results WHERE job = ?`, job.Id)
		_, pruned := tx.Exec(`DELETE FROM jobs WHERE id != ?1 AND id IN (SELECT id FROM jobs WHERE request IS NULL ORDER BY id DESC LIMIT -1 OFFSET ?2)`, job.Id, keptJobs)
		return errors.Join(kept, cleared, pruned)
	})
}

// lookUp gives nil if there is no such row.
func (s *store) lookUp(query string, args ...any) (value []byte, err error) {
	if err = s.db.QueryRow(query, args...).Scan(&value); errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return value, err
}

func (s *store) result(job int64, role, part string) ([]byte, error) {
	return s.lookUp(`SELECT result FROM results WHERE job = ? AND role = ? AND part = ?`, job, role, part)
}

func (s *store) saveResult(job int64, role, part string, result []byte) error {
	return s.write(`INSERT INTO results VALUES (?, ?, ?, ?)`, job, role, part, result)
}

func (s *store) remember(ctx context.Context, key string, compute func() ([]byte, error)) ([]byte, error) {
	for {
		mine := false
		value, err, _ := s.deriving.Do(key, func() (any, error) {
			mine = true
			value, err := s.lookUp(`SELECT value FROM derived WHERE key = ?`, key)
			if value != nil || err != nil {
				return value, err
			}
			if value, err = compute(); err == nil {
				err = s.write(`INSERT INTO derived VALUES (?1, ?2, ?3); DELETE FROM derived WHERE key IN (SELECT key FROM derived ORDER BY at DESC LIMIT -1 OFFSET ?4)`,
					key, value, time.Now().Unix(), keptDerived)
			}
			return value, err
		})
		// Another's failure may only mean that its job was cancelled.
		if err == nil || mine || ctx.Err() != nil {
			return value.([]byte), err
		}
	}
}
