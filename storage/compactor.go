package storage

import (
	"context"
	"log/slog"
	"slices"
)

// maxLooseParts is the number of small parts in a group at which a writer folds them itself.
const maxLooseParts = 12

type compactor struct{}

// noteWrites sees to it that the parts which a commit has added to some groups are merged in time.
func (s *Store) noteWrites(ctx context.Context, key tableKey, groups []GroupID) {
	db := s.files.latest.Load().databases.get(key.database)
	if db == nil {
		return
	}
	groups = slices.DeleteFunc(groups, func(group GroupID) bool { return len(db.table(key.table).Parts(group)) < maxLooseParts })
	if len(groups) == 0 {
		return
	}
	if _, err := s.compact(ctx, key, groups, foldPlan(maxLooseParts/2)); err != nil {
		slog.Warn("compaction failed", "error", err)
	}
}

// foldPlan merges the smallest parts of a group, if at least some number are due.
func foldPlan(least int) mergePlan {
	return func(w segmentWriter, group GroupID, parts []Part) [][]Part {
		if start := foldStart(parts, w.maxRows(group)); start >= 0 && len(parts)-start >= least {
			return [][]Part{parts[start:]}
		}
		return nil
	}
}
