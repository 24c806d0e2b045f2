package storage

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgvenn/internal/catalog"
	"pgvenn/internal/sqltype"
	"pgvenn/storage/internal/compact"
	"pgvenn/storage/internal/hashrun"
	"pgvenn/storage/internal/object"
	"pgvenn/storage/internal/object/objecttest"
	"pgvenn/storage/internal/site"
	"pgvenn/storage/segment"
)

func runVacuum(t *testing.T, s *Store) bool {
	return must(s.Vacuum(t.Context(), s.Database("postgres").ID))
}

// secret makes text that does not compress, so that a search of the files finds it.
func secret(n int) string {
	text := make([]byte, 24)
	for i := range text {
		text[i] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/"[hashrun.Mix(uint64(n*100+i))%64]
	}
	return string(text)
}

func anyFileHolds(objects *objecttest.Memory, text string) bool {
	for _, data := range objects.Objects() {
		if bytes.Contains(data, []byte(text)) {
			return true
		}
	}
	return false
}

func TestVacuumForgetsErasedIDs(t *testing.T) {
	objects := objecttest.NewMemory()
	s := openOn(t, objects, Options{vacuumPatience: time.Millisecond})
	table := create(t, s, withIndex(tableOf("t", sqltype.Text, sqltype.Text), true, 1))
	create(t, s, tableOf("other", sqltype.Text))
	gone := secret(1)
	goneValue := secret(2)
	kept := secret(3)
	stays := secret(4) + "|x"
	check(commitRows(t, s, "t", gone+"|"+goneValue, kept+"|x", stays))
	check(commitRows(t, s, "t", wideRows("u")...))
	check(commitRows(t, s, "other", kept))
	reader := begin(s)
	check(update(t, s, func(txn *Txn) error {
		check(replaceKey(t, txn, "t", gone))
		check(replaceKey(t, txn, "t", kept))
		return txn.EraseID(table.UserKey.Space, sqltype.VectorOf(sqltype.Text, textValue(gone), textValue(kept)))
	}))
	wantEqual(t, "complete under an older reader", runVacuum(t, s), false)
	wantEqual(t, "the reader's row", idsIn(reader, table)[gone+"|"+goneValue] != segment.NoRow, true)
	wantEqual(t, "id in a file", anyFileHolds(objects, gone), true)
	reader.Rollback()

	s = openOn(t, objects, Options{})
	wantEqual(t, "complete", runVacuum(t, s), true)
	wantEqual(t, "id in a file", anyFileHolds(objects, gone), false)
	wantEqual(t, "value in a file", anyFileHolds(objects, goneValue), false)
	wantSound(t, objects)
	s = openOn(t, objects, Options{})
	wantRows(t, s, "other", kept)
	check(commitRows(t, s, "t", gone+"|back"))
	wantRows(t, s, "t", append(wideRows("u"), gone+"|back", stays)...)
}

func TestColumnsComeAndGoWithNoRewrite(t *testing.T) {
	objects := objecttest.NewMemory()
	s := openOn(t, objects, Options{})
	table := *create(t, s, tableOf("t", sqltype.Int4, sqltype.Text))
	check(commitRows(t, s, "t", "1|"+secret(1)))
	blob := latestRows(s, &table).Blobs()[0]
	table.Columns = []catalog.Column{table.Columns[0], {ID: 3, Name: "c3", Type: sqltype.Date}, {ID: 4, Name: "c4", Type: sqltype.JSON}}
	check(update(t, s, func(txn *Txn) error {
		check(insert(t, txn, "t", "5000000|x"))
		check(txn.ReplaceRelation(t.Context(), table))
		return insert(t, txn, "t", "7000000|2020-01-01|{}")
	}))
	rows := []string{"1|null|null", "5000000|null|null", "7000000|2020-01-01|{}"}
	wantEqual(t, "segment", latestRows(s, &table).Blobs()[0], blob)
	wantRows(t, recovered(t, objects), "t", rows...)
	check(s.Checkpoint())
	wantRows(t, recovered(t, objects), "t", rows...)
	wantEqual(t, "dropped value in a file", anyFileHolds(objects, secret(1)), true)
	runVacuum(t, s)
	wantEqual(t, "dropped value in a file", anyFileHolds(objects, secret(1)), false)
	wantRows(t, s, "t", rows...)
}

func TestCheckpointsRepackBlobs(t *testing.T) {
	objects := objecttest.NewMemory()
	s := openOn(t, objects, Options{})
	rows := wideRows("")[:8]
	for i := range 10 {
		create(t, s, tableOf(fmt.Sprint("t", i), sqltype.Int4, sqltype.Text))
		check(commitRows(t, s, fmt.Sprint("t", i), rows...))
	}
	_, logged := filesIn(objects, "log")
	check(s.Checkpoint())
	_, checkpointed := filesIn(objects, "checkpoint")
	wantEqual(t, "the checkpoint holds no rows", checkpointed < logged/20, true)
	reader := begin(s)
	for i := range 9 {
		check(update(t, s, func(txn *Txn) error { return txn.DropRelation(find(txn, fmt.Sprint("t", i)).ID) }))
	}
	check(s.Checkpoint())
	s.sweep()
	wantRowsIn(t, reader, "t0", rows...)
	reader.Rollback()
	s.sweep()
	_, stored := filesIn(objects, object.DataFolder)
	wantEqual(t, "the dead are gone", stored < logged/5, true)
	wantRows(t, recovered(t, objects), "t9", rows...)
}

func TestBackgroundLeavesOneSegmentAndOneFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		objects := objecttest.NewMemory()
		s := must(open(t.Context(), siteOf(objects), Options{CacheBytes: 1 << 20}))
		defer func() { check(s.Close()) }()
		table := create(t, s, withIndex(pairTable("t"), true, 1))
		rows := manyRows(0)
		check(commitRows(t, s, "t", rows...))
		for i := range 80 {
			rows[i] = fmt.Sprint(i, "|-1")
			check(update(t, s, func(txn *Txn) error { return replaceKey(t, txn, "t", fmt.Sprint(i), rows[i]) }))
		}
		time.Sleep(time.Second)
		wantEqual(t, "parts after a fold", len(latestRows(s, table).Parts(0)), 2)
		// Clean-up can run while the rewrite still pins the old files, and then comes again only after a second.
		time.Sleep(2 * compact.QuietTime)
		parts := latestRows(s, table).Parts(0)
		files, _ := filesIn(objects, object.DataFolder)
		wantEqual(t, "one clean part in one file", len(parts) == 1 && parts[0].Deleted == nil && files == 1, true)
		wantRows(t, s, "t", rows...)
	})
}

func TestBackupHoldsFilesAndIsADataDirectory(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	to := filepath.Join(t.TempDir(), "copy")
	s := must(Open(t.Context(), dir, Options{noChores: true}))
	defer func() { check(s.Close()) }()
	table := create(t, s, pairTable("t"))
	check(commitRows(t, s, "t", manyRows(0)...))
	check(commitRows(t, s, "t", "-1|1"))
	must(Backup(t.Context(), dir, to))
	_, err := Backup(t.Context(), dir, to)
	wantEqual(t, "a second copy is refused", err != nil && strings.Contains(err.Error(), "must be empty"), true)
	wantEqual(t, "rows checked", must(Check(t.Context(), to)).Rows, 40_001)
	copied := must(Open(t.Context(), to, Options{}))
	wantRows(t, copied, "t", slices.Concat(manyRows(0), []string{"-1|1"})...)
	check(copied.Close())

	dataFiles := func() int { return len(must(os.ReadDir(filepath.Join(dir, object.DataFolder)))) }
	check(site.Borrow(t.Context(), dir, func(object.Store) error {
		check(update(t, s, func(txn *Txn) error { return txn.DropRelation(table.ID) }))
		wantEqual(t, "complete under a lease", runVacuum(t, s), false)
		wantEqual(t, "files under a lease", dataFiles(), 1)
		return nil
	}))
	s.sweep()
	wantEqual(t, "files", dataFiles(), 0)
}
