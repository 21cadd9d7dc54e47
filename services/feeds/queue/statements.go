package queue

import (
	"context"
	"database/sql"
)

// statements keeps each query compiled, since compiling is half of a small
// transaction's time. Queries must come from a fixed set. The database's one
// connection is busy during a transaction, so a new query is compiled after it.
type statements struct {
	compiled map[string]*sql.Stmt
	wanted   []string
}

func (s *statements) compileWanted(db *sql.DB) {
	for _, query := range s.wanted {
		if s.compiled[query] == nil {
			s.compiled[query], _ = db.Prepare(query) // one that fails has told its caller already
		}
	}
	s.wanted = nil
}

func (tx *Tx) statement(query string) *sql.Stmt {
	if compiled := tx.statements.compiled[query]; compiled != nil {
		return tx.inner.Stmt(compiled)
	}
	tx.statements.wanted = append(tx.statements.wanted, query)
	return nil
}

// Exec is sql.Tx's.
func (tx *Tx) Exec(query string, args ...any) (sql.Result, error) {
	if statement := tx.statement(query); statement != nil {
		return statement.Exec(args...)
	}
	return tx.inner.Exec(query, args...)
}

// QueryRow is sql.Tx's.
func (tx *Tx) QueryRow(query string, args ...any) *sql.Row {
	if statement := tx.statement(query); statement != nil {
		return statement.QueryRow(args...)
	}
	return tx.inner.QueryRow(query, args...)
}

// QueryContext is sql.Tx's.
func (tx *Tx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if statement := tx.statement(query); statement != nil {
		return statement.QueryContext(ctx, args...)
	}
	return tx.inner.QueryContext(ctx, query, args...)
}

// Prepare is sql.Tx's, for a statement that is run many times.
func (tx *Tx) Prepare(query string) (*sql.Stmt, error) { return tx.inner.Prepare(query) }
