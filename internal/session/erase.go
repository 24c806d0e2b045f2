package session

import (
	"context"

	"pgvenn/internal/pgcatalog"
	"pgvenn/internal/sqltype"
	"pgvenn/storage"
	"pgvenn/storage/catalog"
)

// EraseUser deletes a user's rows from the tables with a named key and from the versions of audiences.
// It counts the former.
func (v functionView) EraseUser(ctx context.Context, t sqltype.Type, id sqltype.Value) (int64, error) {
	st := v.st
	if st.data.Repeatable {
		return 0, sqltype.Unsupported("pgvenn.erase_user under REPEATABLE READ").
			WithHint("It has to see all that has been committed. Use READ COMMITTED.")
	}
	st.exclusive.Lock()
	defer st.exclusive.Unlock()
	var count int64
	spaces := map[catalog.IDSpace]*sqltype.Vector{}
	for _, table := range st.snapshot.Relations() {
		if table.UserKey == nil || table.UserKey.Guessed || table.Audience != nil {
			continue
		}
		ids := pgcatalog.AsID(t, id, table.UserKey.Space.Class)
		if ids == nil {
			continue
		}
		spaces[table.UserKey.Space] = ids
		deleted, err := st.deleteUser(ctx, table, ids)
		if err != nil {
			return 0, err
		}
		if table.Kind() == catalog.KindTable {
			count += deleted
		}
	}
	for space, ids := range spaces {
		if err := st.data.EraseID(space, ids); err != nil {
			return 0, err
		}
	}
	return count, nil
}

func (st *statement) deleteUser(ctx context.Context, table *catalog.Relation, id *sqltype.Vector) (int64, error) {
	ordinal := make([]uint64, 1)
	if err := st.snapshot.Dictionary(table.UserKey.Space).Lookup(id, ordinal); err != nil {
		return 0, err
	}
	rows, err := st.snapshot.Table(table.ID).RowsOf(ordinal[0])
	if err != nil || len(rows) == 0 {
		return 0, err
	}
	states, err := st.data.LockRows(ctx, table, rows, storage.ForUpdate, storage.Block)
	if err != nil {
		return 0, err
	}
	var doomed []int64
	for i, state := range states {
		if state == storage.Updated { // it may be another user's by now
			keys, err := st.data.Fetch(table, rows[i:i+1], []catalog.ColumnID{table.UserKey.Column})
			if err != nil {
				return 0, err
			}
			if now := keys.Columns[0].Value(0); !now.IsNull() && sqltype.Compare(id.Type, now, id.Value(0)) == 0 {
				state = storage.Unchanged
			}
		}
		if state == storage.Unchanged {
			doomed = append(doomed, rows[i])
		}
	}
	return int64(len(doomed)), st.data.Delete(table, doomed)
}
