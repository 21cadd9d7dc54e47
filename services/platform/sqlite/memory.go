package sqlite

import "database/sql"

// InMemory is an empty database that stands in for one that cannot be opened. Trouble gives the cause.
func InMemory(cause error, migrations ...string) *sql.DB {
	s := &source{migrations: migrations}
	s.abandoned.Store(&cause)
	return s.pool()
}

// FallBack turns db into InMemory if err is a storage fault, and reports whether the work is worth another try.
// It is for a service that is better off forgetting than failing.
func FallBack(db *sql.DB, err error) bool {
	if !IsStorageFault(err) {
		return false
	}
	sourceOf(db).abandoned.CompareAndSwap(nil, &err)
	return true
}

// Trouble is why db is in memory, or nil if it is on the disk.
func Trouble(db *sql.DB) error { return sourceOf(db).trouble() }
