package segment

import (
	"slices"
	"sync"

	"pgvenn/internal/catalog"
	"pgvenn/internal/kernel"
	"pgvenn/storage/internal/chunk"
)

// A group that has been written to has several parts: a large base segment, some of its rows deleted, and a few small
// segments. To account for those in every query would cost many times what the kernels do. So a query reads a patched
// segment instead: the base with the writes applied, in memory, in just the columns that the query needs.
//
// Suppose that user 4 moves from Rome to Oslo, and then user 70000 is inserted:
//
//	            parts                           the bitmap of Oslo
//	                                            block 0        block 1
//	snapshot 1  base                            {3, 7}         {66000}            stored
//	                                               | copied       | shared
//	snapshot 2  base, with 4 deleted               v              v
//	            A: (4, Oslo)                    {3, 4, 7}      {66000}            first patch
//	                                               | shared       | copied
//	snapshot 3  base, with 4 deleted               v              v
//	            A: (4, Oslo)                    {3, 4, 7}      {66000, 70000}     second patch
//	            B: (70000, Oslo)
//
// Each patch is made from the latest one, in three steps:
//
//  1. Compare the parts that the latest patch shows with the parts of this snapshot. The users who may differ are
//     those of a part that came or went, and those whose rows were deleted in one and not in the other.
//  2. Look up the live row of each such user in this snapshot, if there is one.
//  3. Have each column's encoding set those users' values. It copies the blocks that change, and shares the rest.
//
// So a query pays only for the users written since the last query, and earlier patches stay valid for their readers.
// The comparison is symmetric, so a query on an older snapshot takes the same steps.
//
// The base keeps the latest patch of its positions, and each of its columns keeps its own, since queries read different
// columns. All are in the cache. If one is dropped, the next is made from the base. Queries that patch at the same time
// take no lock: each gets a right result, and the last to finish leaves its own.

// patch is a patched segment or column, with the parts that it shows.
type patch[T any] struct {
	parts []partVersion
	// first is where the first of those parts lay. Snapshots share a group's slice until it is written to, so most
	// queries know their patch by this alone.
	first *Part
	// result is nil if the parts cannot be shown as one segment.
	result *T
}

// partVersion is what a patch remembers of a part. It holds the part's users, because by the time of the next patch
// the part may have been merged and its file removed.
type partVersion struct {
	serial         Serial
	deleted, users *Bitmap
}

// Patched returns the live rows of a group's parts as one Direct segment, which has the user key and the given columns.
// The first part is the base. The result is nil if a user has two rows, or an encoding cannot take the new values.
// The parts must never change. held may be nil.
func Patched(parts []Part, columns []catalog.ColumnID, held *HeldPatches) (*Segment, error) {
	base := parts[0].Segment
	if !base.Unique() || slices.ContainsFunc(columns, func(id catalog.ColumnID) bool { return !base.Column(id).canPatch() }) {
		return nil, nil
	}
	p := patcher{parts: parts, held: held}
	var patched *Segment
	for _, id := range columns {
		stored := base.Column(id)
		if stored.IsUserKey() {
			continue
		}
		column, err := currentPatch(&p, &stored.patched, stored, p.patchColumn)
		if column == nil {
			return nil, err
		}
		if patched == nil {
			// A column leads to its positions, so a group with no new write costs no look in the cache for those.
			patched = &Segment{stored: column.segment.stored, columns: slices.Clip(column.segment.columns)}
		}
		patched.columns = append(patched.columns, column)
	}
	if patched == nil {
		return p.positions()
	}
	return patched, nil
}

// HeldPatches keeps the patches of a reader that runs many queries on one snapshot. Others move the latest patch on
// meanwhile, and without this each query would take it back again. The zero value is ready, and is safe for concurrent use.
type HeldPatches struct {
	// byLatest leads from where a latest patch is kept to the reader's own.
	byLatest sync.Map
}

// patcher works out what has changed, for one call of Patched.
type patcher struct {
	parts []Part
	held  *HeldPatches
	// versions describes the parts. It is set along with the first change.
	versions []partVersion
	// lastChange leads from lastFrom to the parts. Columns that were last patched together all need the same change.
	lastChange *change
	lastFrom   []partVersion
}

// positions returns the patched segment with no column but the user key, or nil if a user has two rows.
func (p *patcher) positions() (*Segment, error) {
	base := p.parts[0].Segment
	return currentPatch(p, &base.patched, base, patchPositions)
}

func (p *patcher) patchColumn(last *Column, c *change) (next *Column, bytes int, err error) {
	rows, err := p.positions()
	if rows == nil {
		return nil, 0, err
	}
	return last.patch(rows, c)
}

// currentPatch returns the patch that shows the patcher's parts. If latest holds another, apply makes it from that one,
// or else from the base, and it becomes the latest.
func currentPatch[T any](p *patcher, latest *chunk.Derived[patch[T]], base *T, apply func(last *T, c *change) (*T, int, error)) (*T, error) {
	if p.held != nil {
		stored, _ := p.held.byLatest.Load(latest)
		if own, isHeld := stored.(*patch[T]); isHeld && own.shows(p.parts) {
			return own.result, nil
		}
	}
	last := latest.Last()
	if last != nil && last.shows(p.parts) {
		hold(p.held, latest, last)
		return last.result, nil
	}
	baseSegment := p.parts[0].Segment
	if last == nil || last.result == nil {
		last = &patch[T]{result: base}
		// A Sorted base counts as showing no parts, so all its rows are added as changes.
		if baseSegment.layout == Direct {
			last.parts = []partVersion{{serial: baseSegment.serial}}
		}
	}
	c, err := p.changeSince(last.parts)
	if err != nil {
		return nil, err
	}
	next := &patch[T]{parts: p.versions, first: &p.parts[0]}
	bytes := 0
	if c != nil {
		next.result, bytes, err = apply(last.result, c)
		if err != nil {
			return nil, err
		}
	}
	latest.Keep(baseSegment.blob, next, bytes)
	hold(p.held, latest, next)
	return next.result, nil
}

func hold[T any](held *HeldPatches, latest *chunk.Derived[patch[T]], own *patch[T]) {
	if held != nil {
		held.byLatest.Store(latest, own)
	}
}

func (p *patch[T]) shows(parts []Part) bool {
	if p.first == &parts[0] && len(p.parts) == len(parts) {
		return true
	}
	return slices.EqualFunc(p.parts, parts, func(version partVersion, part Part) bool {
		return version.serial == part.Segment.serial && version.deleted == part.Deleted
	})
}

// change is the users whose rows may differ between two lists of parts, and their rows in the second.
type change struct {
	// users is ascending, and live says of each whether it has a row now.
	users []uint32
	live  []bool
	rows  []changedRows
}

// changedRows is the rows that one segment has for the users of a change.
type changedRows struct {
	segment   *Segment
	positions []uint32
	// places holds, for each row, the index of its user in the change.
	places []int32
}

// changeSince returns the change from some earlier parts to the patcher's, or nil if a user now has two rows.
func (p *patcher) changeSince(from []partVersion) (*change, error) {
	if p.lastChange != nil && slices.Equal(from, p.lastFrom) {
		return p.lastChange, nil
	}
	users, err := p.usersChangedSince(from)
	if err != nil {
		return nil, err
	}
	c := &change{users: users, live: make([]bool, len(users))}
	for _, part := range p.parts {
		positions, err := part.Segment.PositionsOf(users)
		if err != nil {
			return nil, err
		}
		rows := changedRows{segment: part.Segment, positions: part.Live(positions)}
		offsets, err := part.Segment.OffsetsAt(rows.positions)
		if err != nil {
			return nil, err
		}
		place := 0
		for _, offset := range offsets {
			for users[place] != offset {
				place++
			}
			if c.live[place] {
				return nil, nil
			}
			c.live[place] = true
			rows.places = append(rows.places, int32(place))
		}
		if rows.places != nil {
			c.rows = append(c.rows, rows)
		}
	}
	p.lastChange = c
	p.lastFrom = from
	return c, nil
}

// usersChangedSince returns the users whose rows may differ between some earlier parts and the patcher's.
// It also sets p.versions.
func (p *patcher) usersChangedSince(from []partVersion) (changed []uint32, err error) {
	gone := slices.Clone(from)
	p.versions = make([]partVersion, len(p.parts))
	for i, part := range p.parts {
		s := part.Segment
		version := partVersion{serial: s.serial, deleted: part.Deleted}
		var users []uint32
		earlier := slices.IndexFunc(gone, func(v partVersion) bool { return v.serial == s.serial })
		if earlier >= 0 {
			version.users = gone[earlier].users
			users, err = s.OffsetsAt(part.Deleted.Difference(gone[earlier].deleted))
			gone = slices.Delete(gone, earlier, earlier+1)
		} else {
			version.users, err = s.Users()
			users = version.users.Members()
		}
		if err != nil {
			return nil, err
		}
		p.versions[i] = version
		changed = append(changed, users...)
	}
	for _, version := range gone {
		changed = append(changed, version.users.Members()...)
	}
	slices.Sort(changed)
	return slices.Compact(changed), nil
}

// groupExtents covers every position of a group.
var groupExtents = slices.Repeat([]extent{{words: kernel.BlockWords}}, GroupBlocks)

// patchPositions returns a segment that has the right positions after a change, and no column but the user key.
func patchPositions(last *Segment, c *change) (next *Segment, bytes int, err error) {
	present := &Bitmap{}
	if last.layout == Direct {
		present, err = last.Present()
		if err != nil {
			return nil, 0, err
		}
	}
	present = present.Edited(c.users, c.live)
	next = &Segment{stored: &stored{
		ids: last.ids, layout: Direct, rows: present.count, users: present.count,
		extents: groupExtents, presentInMemory: present,
	}}
	base, changed := last.Base()
	if base != nil && base.layout == Direct {
		next.base = base
		next.changed = changed.Edited(c.users, slices.Repeat([]bool{true}, len(c.users)))
		bytes = next.changed.memory()
	}
	for _, column := range last.columns {
		if column.IsUserKey() {
			next.columns = []*Column{column.userKeyOf(next)}
		}
	}
	return next, bytes + present.bytes, nil
}
