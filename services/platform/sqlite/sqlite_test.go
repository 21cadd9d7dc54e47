package sqlite

import (
	"database/sql"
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
