package sqlite

import (
	"context"
	"database/sql/driver"
)

// This file wraps the driver so that every error passes through inPlainWords, whichever way a caller runs its SQL.

type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
	driver.Validator
}

type conn struct {
	driverConn
	source   *source
	inMemory bool

	inTransaction bool
	// On a storage fault SQLite may roll back by itself, and would then commit each later
	// statement alone. So the fault is kept, and fails the rest of the transaction.
	fault error
}

func (c *conn) explain(err error) error {
	if err == nil {
		return nil
	}
	err = inPlainWords(c.source.path, err)
	if c.inTransaction && IsStorageFault(err) {
		c.fault = err
	}
	return err
}

func (c *conn) outdated() bool { return !c.inMemory && c.source.trouble() != nil }

func (c *conn) IsValid() bool { return !c.outdated() && c.driverConn.IsValid() }

func (c *conn) ResetSession(ctx context.Context) error {
	if c.outdated() {
		return driver.ErrBadConn
	}
	return c.driverConn.ResetSession(ctx)
}

// ready also notices a file that was cut to nothing while open. SQLite would carry on from its cache, and lose what it then saved.
func (c *conn) ready() error {
	if c.inTransaction || c.inMemory {
		return c.fault
	}
	if err := checkLength(c.source.path); IsDamage(err) {
		return err
	}
	return nil
}

func (c *conn) exec(run func() (driver.Result, error)) (driver.Result, error) {
	if err := c.ready(); err != nil {
		return nil, err
	}
	result, err := run()
	return result, c.explain(err)
}

func (c *conn) query(run func() (driver.Rows, error)) (driver.Rows, error) {
	if err := c.ready(); err != nil {
		return nil, err
	}
	inner, err := run()
	if err != nil {
		return nil, c.explain(err)
	}
	return rows{inner, c}, nil
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	return c.exec(func() (driver.Result, error) { return c.driverConn.ExecContext(ctx, query, args) })
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	return c.query(func() (driver.Rows, error) { return c.driverConn.QueryContext(ctx, query, args) })
}

func (c *conn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	inner, err := c.driverConn.PrepareContext(ctx, query)
	if err != nil {
		return nil, c.explain(err)
	}
	return statement{inner.(driverStatement), c}, nil
}

func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if err := c.ready(); err != nil {
		return nil, err
	}
	inner, err := c.driverConn.BeginTx(ctx, options)
	if err != nil {
		return nil, c.explain(err)
	}
	c.inTransaction = true
	return transaction{inner, c}, nil
}

type transaction struct {
	inner driver.Tx
	conn  *conn
}

func (t transaction) Commit() error {
	if t.conn.fault != nil {
		return t.Rollback()
	}
	t.conn.inTransaction = false
	return t.conn.explain(t.inner.Commit())
}

// Rollback gives the fault that ended the transaction, if there was one.
func (t transaction) Rollback() error {
	fault, err := t.conn.fault, t.inner.Rollback()
	t.conn.inTransaction, t.conn.fault = false, nil
	if fault != nil {
		return fault
	}
	return t.conn.explain(err)
}

type driverStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

type statement struct {
	driverStatement
	conn *conn
}

func (s statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.exec(func() (driver.Result, error) { return s.driverStatement.ExecContext(ctx, args) })
}

func (s statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.query(func() (driver.Rows, error) { return s.driverStatement.QueryContext(ctx, args) })
}

type rows struct {
	driver.Rows
	conn *conn
}

func (r rows) Next(values []driver.Value) error { return r.conn.explain(r.Rows.Next(values)) }

// Close can fail: it is where a lone statement with RETURNING commits.
func (r rows) Close() error { return r.conn.explain(r.Rows.Close()) }
