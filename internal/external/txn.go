package external

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/filetree"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

// Txn is what one transaction has read of foreign tables, and written to them.
type Txn struct {
	files *Files
	// read names the folders whose files must stay until ended is closed.
	read   []string
	ended  chan struct{}
	writes []write
}

// write is a file that its folder's ledger hides until the commit.
type write struct {
	folder    filetree.Place
	name      string
	overwrite bool
}

// Begin starts a transaction, which End must end.
func (f *Files) Begin() *Txn { return &Txn{files: f, ended: make(chan struct{})} }

var extensions = map[plan.CopyFormat]string{
	plan.CopyText: ".txt", plan.CopyCSV: ".csv", plan.CopyBinary: ".bin", plan.CopyParquet: ".parquet",
}

// Insert adds the file that produce writes to a table, or with overwrite makes it the only one.
func (t *Txn) Insert(ctx context.Context, table plan.ForeignTable, overwrite bool, produce func(io.Writer) error) error {
	folder, err := t.files.Find(table.URL)
	if err != nil {
		return err
	}
	if !folder.IsFolder {
		return sqltype.Errorf(pgerrcode.ObjectNotInPrerequisiteState, `cannot insert into foreign table "%s"`, table.Name).
			WithHint("Its url must be that of a folder, and end with a slash.")
	}
	w := write{folder: folder, name: "pgvenn-" + strings.ToLower(rand.Text()) + extensions[table.Options.Format], overwrite: overwrite}
	if _, err := amend(ctx, folder, func(l *ledger, _ []filetree.File) error {
		l.Writing = append(l.Writing, w.name)
		return nil
	}); err != nil {
		return err
	}
	produced := false
	err = folder.Join(w.name).Write(ctx, func(output io.Writer) error {
		err := produce(output)
		produced = err == nil
		return err
	})
	// A whole file that the store did not acknowledge may yet appear, and so stays hidden for good.
	if err == nil || !produced {
		t.writes = append(t.writes, w)
	}
	return err
}

// own returns the names of the transaction's files that count in a folder, and whether they are the only ones.
func (t *Txn) own(folder filetree.Place) (names []string, only bool) {
	for _, w := range t.writes {
		if w.folder.URL() != folder.URL() {
			continue
		}
		if w.overwrite {
			names, only = nil, true
		}
		names = append(names, w.name)
	}
	return names, only
}

// Visible returns the files at a URL as of now, with the transaction's own writes.
func (t *Txn) Visible(ctx context.Context, url string) ([]filetree.File, error) {
	place, err := t.files.Find(url)
	if err != nil {
		return nil, err
	}
	t.files.addReader(place.URL(), t)
	own, only := t.own(place)
	return visible(ctx, place, own, only)
}

// Committed returns the files at a place, less those that a write to a foreign table has yet to show or to remove.
func Committed(ctx context.Context, place filetree.Place) ([]filetree.File, error) {
	return visible(ctx, place, nil, false)
}

func visible(ctx context.Context, place filetree.Place, own []string, only bool) ([]filetree.File, error) {
	if !place.IsFolder {
		if files, err := place.Files(ctx); err != nil || len(files) > 0 && files[0].URL() == place.URL() {
			return files, err
		}
	}
	files, l, err := list(ctx, place)
	return slices.DeleteFunc(files, func(f filetree.File) bool { return !slices.Contains(own, f.Path) && (only || l.hides(f)) }), err
}

// Savepoint returns a mark for RollbackTo.
func (t *Txn) Savepoint() int { return len(t.writes) }

// RollbackTo removes the files that were written since a mark. One that cannot be removed stays hidden.
func (t *Txn) RollbackTo(mark int) {
	for _, w := range t.writes[mark:] {
		ctx := t.files.closing
		err := w.folder.Join(w.name).Remove(ctx)
		if err == nil {
			_, err = amend(ctx, w.folder, func(l *ledger, _ []filetree.File) error {
				l.Writing = slices.DeleteFunc(l.Writing, func(name string) bool { return name == w.name })
				return nil
			})
		}
		if err != nil {
			slog.Warn("could not remove the file of a failed write", "error", err)
		}
	}
	t.writes = t.writes[:mark]
}

// Commit makes the writes visible, a folder at a time.
func (t *Txn) Commit(ctx context.Context) error {
	t.files.removeReader(t)
	for len(t.writes) > 0 {
		folder := t.writes[0].folder
		l, err := amend(ctx, folder, func(l *ledger, files []filetree.File) error { return t.publish(folder, l, files) })
		// After an error the state may have been stored all the same, so the files are not removed either way.
		t.writes = slices.DeleteFunc(t.writes, func(w write) bool { return w.folder.URL() == folder.URL() })
		if err != nil {
			return err
		}
		if len(l.Replaced) > 0 {
			t.files.afterReaders(folder.URL(), func(ctx context.Context) { removeReplaced(ctx, folder, l) })
		}
	}
	return nil
}

func (t *Txn) publish(folder filetree.Place, l *ledger, files []filetree.File) error {
	own, only := t.own(folder)
	for _, f := range files {
		switch isOwn := slices.Contains(own, f.Path); {
		case isOwn && !l.replaces(f):
			own = slices.DeleteFunc(own, func(name string) bool { return name == f.Path })
		case only:
			l.Replaced[f.Path] = f.Version
		}
	}
	if len(own) > 0 {
		return sqltype.Errorf(pgerrcode.SerializationFailure, "another writer has overwritten %q", folder.URL())
	}
	l.Writing = slices.DeleteFunc(l.Writing, func(name string) bool {
		return slices.ContainsFunc(t.writes, func(w write) bool { return w.name == name })
	})
	return nil
}

// removeReplaced removes what a state of the ledger names. What it cannot stays hidden, until the next commit tries.
func removeReplaced(ctx context.Context, folder filetree.Place, done ledger) {
	_, err := amend(ctx, folder, func(l *ledger, files []filetree.File) (err error) {
		for _, f := range files {
			if done.replaces(f) && l.replaces(f) {
				err = errors.Join(err, f.Remove(ctx))
			}
		}
		maps.DeleteFunc(l.Replaced, func(path, version string) bool { return done.Replaced[path] == version })
		return err
	})
	if err != nil && ctx.Err() == nil {
		slog.Warn("could not remove overwritten files", "folder", folder.URL(), "error", err)
	}
}

// End rolls back what has not been committed.
func (t *Txn) End() {
	t.RollbackTo(0)
	t.files.removeReader(t)
	close(t.ended)
}
