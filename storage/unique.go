package storage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
	"pgvenn/storage/internal/hashrun"
	"pgvenn/storage/internal/segment"
)

// checkedUsers is the number of users whose keys are compared at once.
const checkedUsers = 1 << 12

// checkUnique fails if a fresh row has the key of another, or of a row in some tables with no duplicates.
func (d *database) checkUnique(ctx context.Context, table *catalog.Relation, fresh *Table, others ...*Table) error {
	for _, index := range table.Indexes {
		check := uniqueCheck{ctx: ctx, db: d, table: table, index: index}
		if err := check.run(fresh, others); err != nil {
			return err
		}
	}
	return nil
}

// checkNewIndex fails if the rows of a table break a new index.
func (d *database) checkNewIndex(ctx context.Context, table *catalog.Relation, index catalog.Index, rows *Table) error {
	return uniqueCheck{ctx: ctx, db: d, table: table, index: index, creating: true}.run(rows, nil)
}

// uniqueCheck looks for duplicates in one index. It narrows the rows down to suspects, which share a user
// or a hash, and compares only their keys.
type uniqueCheck struct {
	ctx      context.Context
	db       *database
	table    *catalog.Relation
	index    catalog.Index
	creating bool
}

func (c uniqueCheck) run(fresh *Table, others []*Table) error {
	if !c.index.Unique {
		return nil
	}
	if segment.NeedsKeyIndex(c.table, c.index) {
		var old []Part
		for _, other := range others {
			old = append(old, other.allParts()...)
		}
		return c.byHash(fresh.allParts(), old)
	}
	for group, parts := range fresh.groups.all() {
		if group == NoGroup {
			continue // A key with a NULL in it equals no other.
		}
		var old []Part
		for _, other := range others {
			old = append(old, other.Parts(group)...)
		}
		if err := c.byUser(parts, old); err != nil {
			return err
		}
	}
	return nil
}

func (c uniqueCheck) byUser(fresh, old []Part) error {
	all := slices.Concat(old, fresh)
	var suspects []uint32
	for i, part := range fresh {
		shared, err := sharedUsers(part.Segment, all[:len(old)+i])
		if err != nil {
			return err
		}
		suspects = append(suspects, shared...)
	}
	slices.Sort(suspects)
	for users := range slices.Chunk(slices.Compact(suspects), checkedUsers) {
		if err := c.compare(all, func(s *Segment) ([]uint32, error) { return s.PositionsOf(users) }); err != nil {
			return err
		}
	}
	return nil
}

// sharedUsers returns the users that have two rows in a segment, or one there and one in another.
func sharedUsers(s *Segment, others []Part) (shared []uint32, err error) {
	if !s.Unique() {
		offsets, err := s.Offsets()
		if err != nil {
			return nil, err
		}
		for i := 1; i < len(offsets); i++ {
			if offsets[i] == offsets[i-1] && (i == 1 || offsets[i] != offsets[i-2]) {
				shared = append(shared, offsets[i])
			}
		}
	}
	if len(others) == 0 {
		return shared, nil
	}
	users, err := s.Users()
	if err != nil {
		return nil, err
	}
	members := users.Members()
	for _, other := range others {
		theirs, err := other.Segment.Users()
		if err != nil {
			return nil, err
		}
		for _, user := range members {
			if theirs.Has(user) {
				shared = append(shared, user)
			}
		}
	}
	return shared, nil
}

func (c uniqueCheck) byHash(fresh, old []Part) error {
	runs := make([]*hashrun.Run, len(fresh))
	for i, part := range fresh {
		runs[i] = part.Segment.KeyIndex(c.index.Columns)
	}
	return hashrun.Scan(runs, func(entries []hashrun.Entry) error {
		suspects, err := c.sharedHashes(entries, old)
		if err != nil || len(suspects) == 0 {
			return cmp.Or(err, context.Cause(c.ctx))
		}
		return c.compare(slices.Concat(old, fresh), func(s *Segment) (positions []uint32, err error) {
			err = s.KeyIndex(c.index.Columns).Find(suspects, func(_ int, position uint32) error {
				positions = append(positions, position)
				return nil
			})
			slices.Sort(positions)
			return positions, err
		})
	})
}

// sharedHashes returns the hashes that occur twice in some sorted entries, or there and in an old part.
func (c uniqueCheck) sharedHashes(entries []hashrun.Entry, old []Part) (shared []uint64, err error) {
	hashes := make([]uint64, len(entries))
	for i, entry := range entries {
		if hashes[i] = entry.Hash; i > 0 && entry.Hash == hashes[i-1] {
			shared = append(shared, entry.Hash)
		}
	}
	for _, part := range old {
		err := part.Segment.KeyIndex(c.index.Columns).Find(hashes, func(i int, _ uint32) error {
			shared = append(shared, hashes[i])
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(shared)
	return slices.Compact(shared), nil
}

// compare fails if two live rows among the suspects of some parts have one key.
func (c uniqueCheck) compare(parts []Part, suspects func(*Segment) ([]uint32, error)) error {
	types := make([]sqltype.Type, len(c.index.Columns))
	for i, id := range c.index.Columns {
		types[i] = c.table.Column(id).Type
	}
	seen := sqltype.NewKeyTable(types)
	for _, part := range parts {
		positions, err := suspects(part.Segment)
		if err != nil {
			return err
		}
		for batch := range slices.Chunk(part.Live(positions), sqltype.BatchRows) {
			if err := c.insertKeys(seen, part.Segment, batch); err != nil {
				return err
			}
		}
	}
	return context.Cause(c.ctx)
}

func (c uniqueCheck) insertKeys(seen *sqltype.KeyTable, s *Segment, positions []uint32) (err error) {
	keys := make([]*sqltype.Vector, len(c.index.Columns))
	for i, id := range c.index.Columns {
		if keys[i], err = s.Column(id).Gather(positions); err != nil {
			return err
		}
	}
	next, numbers := int32(seen.Len()), make([]int32, len(positions))
	seen.Insert(keys, numbers)
	for row, number := range numbers {
		if number == next {
			next++
		} else if !slices.ContainsFunc(keys, func(key *sqltype.Vector) bool { return key.IsNull(row) }) {
			return c.violation(showRow(keys, row))
		}
	}
	return nil
}

func (c uniqueCheck) violation(values []string) error {
	message, outcome := `duplicate key value violates unique constraint "%s"`, "already exists"
	if c.creating {
		message, outcome = `could not create unique index "%s"`, "is duplicated"
	}
	names := make([]string, len(c.index.Columns))
	for i, id := range c.index.Columns {
		names[i] = c.table.Column(id).Name
	}
	err := sqltype.Errorf(pgerrcode.UniqueViolation, message, c.index.Name).
		WithDetail("Key (%s)=(%s) %s.", strings.Join(names, ", "), strings.Join(values, ", "), outcome)
	err.Schema, err.Table, err.Constraint = c.db.schemaName(c.table), c.table.Name, c.index.Name
	return err
}
