package sqlite

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFullDiskIsReportedAndLosesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a ?#%.db")
	db, err := Open(path, SurvivesKill, "CREATE TABLE notes (body BLOB)")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	_, _ = db.Exec("PRAGMA max_page_count = 20") // which fails writes as a full disk does
	saved := -1
	for ; err == nil; saved++ {
		err = Transact(t.Context(), db, func(tx *sql.Tx) error {
			_, err := tx.Exec("INSERT INTO notes VALUES (zeroblob(5000)), (zeroblob(5000))")
			return err
		})
	}
	var rows int
	var verdict string
	_ = db.QueryRow("SELECT count(*), (SELECT * FROM pragma_integrity_check) FROM notes").Scan(&rows, &verdict)
	if !strings.HasPrefix(err.Error(), "the disk is full") || saved == 0 || rows != 2*saved || verdict != "ok" {
		t.Errorf("%d rows after %d commits; %s; %v", rows, saved, verdict, err)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	db, err := Open(path, SurvivesKill, "CREATE TABLE a (x)", "CREATE TABLE b (x)")
	if err != nil {
		t.Fatal(err)
	}
	_ = db.Close()
	if _, err := Open(path, SurvivesKill, "CREATE TABLE a (x)"); err == nil || !strings.Contains(err.Error(), "a newer pipit") {
		t.Errorf("got %v", err)
	}
}

// After such a failure SQLite has rolled back, and would commit the second statement by itself.
func TestNothingOfATransactionOutlivesAFullDisk(t *testing.T) {
	db, err := Open(filepath.Join(t.TempDir(), "a.db"), SurvivesKill, "CREATE TABLE notes (body BLOB); INSERT INTO notes VALUES ('kept')")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	_, _ = db.Exec("PRAGMA max_page_count = 20")
	err = Transact(t.Context(), db, func(tx *sql.Tx) error {
		_, copied := tx.Exec("INSERT INTO notes VALUES (zeroblob(500000))")
		_, deleted := tx.Exec("DELETE FROM notes")
		return errors.Join(copied, deleted)
	})
	var rows int
	if _ = db.QueryRow("SELECT count(*) FROM notes").Scan(&rows); rows != 1 || err.Error() != errFull.Error() {
		t.Errorf("%d rows are left: %v", rows, err)
	}
}

func TestTheLogOfADeletedDatabaseIsNotReplayed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	db, err := Open(path, SurvivesKill, "CREATE TABLE notes (body); INSERT INTO notes VALUES ('old')")
	if err != nil {
		t.Fatal(err)
	}
	log, _ := os.ReadFile(path + "-wal")
	if err := errors.Join(db.Close(), os.Remove(path), os.WriteFile(path+"-wal", log, 0o600)); err != nil {
		t.Fatal(err)
	}
	if db, err = Open(path, SurvivesKill, "CREATE TABLE notes (body)"); err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var rows int
	if err := db.QueryRow("SELECT count(*) FROM notes").Scan(&rows); err != nil || rows != 0 {
		t.Errorf("%d rows: %v", rows, err)
	}
}

func TestAFileThatIsCutWhileOpenTakesNoMoreWrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	db, err := Open(path, SurvivesKill, "CREATE TABLE notes (body)")
	if err != nil || os.Truncate(path, 0) != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("INSERT INTO notes VALUES ('new')"); !IsDamage(err) {
		t.Errorf("got %v", err)
	}
}
