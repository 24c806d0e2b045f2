package oracle

import (
	"context"
	"slices"
	"strings"
	"time"

	"pgvenn/sqltests/internal/generate"
)

// shrinkTime bounds the work on one failure. What has been reached by then is reported.
const shrinkTime = 20 * time.Second

// shrinker makes a failing case smaller while its symptom stays the same.
type shrinker struct {
	rig      *rig
	tables   []generate.Table
	query    *generate.Fragment
	verdict  verdict
	deadline time.Time
	// loaded says that the servers hold tables.
	loaded bool
}

func (s *shrinker) shrink(ctx context.Context) {
	s.deadline = time.Now().Add(shrinkTime)
	s.shrinkQuery(ctx)
	s.shrinkSchema(ctx)
	s.shrinkRows(ctx)
	s.shrinkQuery(ctx)
	s.shrinkSchema(ctx)
}

// ensureLoaded undoes a rejected change to the tables, or a crash.
func (s *shrinker) ensureLoaded(ctx context.Context) bool {
	if !s.loaded || s.rig.pgvenn == nil {
		s.loaded = s.rig.load(ctx, s.tables) == nil
	}
	return s.loaded
}

func (s *shrinker) hasTime() bool { return time.Now().Before(s.deadline) }

func (s *shrinker) stillFails(ctx context.Context) bool {
	v, err := s.rig.judge(ctx, s.query)
	if err != nil || v.symptom != s.verdict.symptom {
		return false
	}
	s.verdict = v
	return true
}

func (s *shrinker) shrinkQuery(ctx context.Context) {
	for progress := true; progress; {
		progress = false
		for fragment := range s.query.All() {
			progress = s.simplify(ctx, fragment) || progress
		}
	}
}

// simplify overwrites a fragment of the query with the first simpler one that keeps the failure.
func (s *shrinker) simplify(ctx context.Context, fragment *generate.Fragment) bool {
	original := *fragment
	for _, simpler := range original.Simpler() {
		if *fragment = simpler; s.hasTime() && s.ensureLoaded(ctx) && s.stillFails(ctx) {
			return true
		}
	}
	*fragment = original
	return false
}

// replaceTable tries the case with table i replaced by another, or by none.
func (s *shrinker) replaceTable(ctx context.Context, i int, by ...generate.Table) bool {
	if !s.hasTime() {
		return false
	}
	tables := slices.Concat(s.tables[:i], by, s.tables[i+1:])
	if s.loaded = s.rig.load(ctx, tables) == nil && s.stillFails(ctx); s.loaded {
		s.tables = tables
	}
	return s.loaded
}

// isNamed reports whether the query or a view might use a table or column.
func (s *shrinker) isNamed(name string) bool {
	return strings.Contains(s.query.String(), name) || slices.ContainsFunc(s.tables, func(t generate.Table) bool {
		return strings.Contains(t.View, name) || strings.Contains(t.Index, name) && t.Name != name
	})
}

func (s *shrinker) shrinkSchema(ctx context.Context) {
	for i := len(s.tables) - 1; i >= 0; i-- {
		if !s.isNamed(s.tables[i].Name) && s.replaceTable(ctx, i) {
			continue
		}
		if unindexed := s.tables[i]; unindexed.Index != "" {
			unindexed.Index = ""
			s.replaceTable(ctx, i, unindexed)
		}
		narrow := s.tables[i]
		for c := len(narrow.Columns) - 1; c > 0; c-- {
			if !s.isNamed(narrow.Columns[c].Name) {
				narrow = narrow.WithoutColumn(c)
			}
		}
		if len(narrow.Columns) < len(s.tables[i].Columns) {
			s.replaceTable(ctx, i, narrow)
		}
	}
}

// shrinkRows removes ever shorter runs of rows, from all the tables in turn.
func (s *shrinker) shrinkRows(ctx context.Context) {
	// A failure that needs more runs than this needs its rows, for an encoding perhaps.
	const maxRuns = 16
	longest := 0
	for _, table := range s.tables {
		longest = max(longest, table.RowCount())
	}
	for run := longest; run > 0; run /= 2 {
		for i := range s.tables {
			if s.tables[i].RowCount() > maxRuns*run {
				continue
			}
			for from := 0; from < s.tables[i].RowCount(); {
				if !s.replaceTable(ctx, i, s.tables[i].WithoutRows(from, from+run)) {
					from += run
				}
			}
		}
	}
}

// script returns the case in the format of sqltests/testdata, for -record to add the answers to.
func (s *shrinker) script(ctx context.Context) string {
	var text strings.Builder
	for _, table := range s.tables {
		for _, statement := range table.Statements() {
			text.WriteString(statement.String() + "\n")
		}
	}
	text.WriteString(s.query.String() + ";\n")
	notes := s.verdict.detail
	if s.ensureLoaded(ctx) {
		if plan, err := s.rig.on.Plan(ctx, s.query.String()); err == nil {
			notes += strings.Join(plan, "\n")
		}
	}
	for line := range strings.Lines(notes) {
		text.WriteString("-- " + line)
	}
	return strings.TrimSuffix(text.String(), "\n") + "\n"
}
