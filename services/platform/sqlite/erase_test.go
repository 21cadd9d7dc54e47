package sqlite

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Rows that grow and shrink are moved between pages, and each move could leave a copy behind.
func TestWhatIsErasedIsInNoFile(t *testing.T) {
	const rows = 600
	for seed := range uint64(10) {
		folder, random := t.TempDir(), rand.New(rand.NewPCG(seed, seed))
		db, err := Open(filepath.Join(folder, "notes.db"), SurvivesKill, `CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT)`)
		if err != nil {
			t.Fatal(err)
		}
		write := func(tx *sql.Tx) error {
			for _, id := range random.Perm(rows) {
				text := fmt.Sprintf("<note %d>%s", id, strings.Repeat(".", random.IntN(300)))
				if _, err := tx.Exec(`INSERT OR REPLACE INTO notes VALUES (?, ?)`, id, text); err != nil {
					return err
				}
			}
			return nil
		}
		for range 2 {
			if err := Transact(t.Context(), db, write); err != nil {
				t.Fatal(err)
			}
		}
		err = Erase(t.Context(), db, func(tx *sql.Tx) error {
			_, err := tx.Exec(`DELETE FROM notes WHERE id % 2 = 1`)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		files, _ := filepath.Glob(filepath.Join(folder, "*"))
		var everything []byte
		for _, file := range files {
			content, _ := os.ReadFile(file)
			everything = append(everything, content...)
		}
		if left := regexp.MustCompile(`<note \d*[13579]>`).FindAll(everything, -1); len(left) > 0 {
			t.Errorf("seed %d leaves %s", seed, left)
		}
		if !strings.Contains(string(everything), "<note 2>") {
			t.Errorf("seed %d lost a row that was kept", seed)
		}
		_ = db.Close()
	}
}
