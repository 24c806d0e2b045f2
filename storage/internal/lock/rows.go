package lock

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// RowMode is the strength of a row lock.
type RowMode uint8

// PostgreSQL's four modes.
const (
	ForKeyShare RowMode = iota
	ForShare
	ForNoKeyUpdate
	ForUpdate
	// Deleting marks a locked row that its holder has deleted or replaced.
	Deleting
)

// Two modes conflict if their strengths add up to ForUpdate. Deleting adds nothing to the lock under it.
func (m RowMode) conflictsWith(other RowMode) bool { return other != Deleting && m+other >= ForUpdate }

// Rows is the locks on the rows of one segment: a bitmap of positions for each holder, so that a statement
// can lock any number. The caller guards it.
type Rows struct{ holds []hold }

type hold struct {
	grant     *Grant
	mode      RowMode
	positions *roaring.Bitmap
}

// Take locks a row, or returns the grants that are in the way.
func (r *Rows) Take(o *Owner, position uint32, mode RowMode) (blockers []*Grant) {
	for _, h := range r.holds {
		if h.grant.owner != o && mode.conflictsWith(h.mode) && h.has(position) {
			blockers = append(blockers, h.grant)
		}
	}
	if blockers == nil {
		r.positionsOf(o.current(), mode).Add(position)
	}
	return blockers
}

// MarkDeleting notes that the holder of some rows has deleted them.
func (r *Rows) MarkDeleting(o *Owner, positions ...uint32) {
	r.positionsOf(o.current(), Deleting).AddMany(positions)
}

// Deleter returns the grant under which an open transaction has deleted a row, or nil, and whether that is o.
func (r *Rows) Deleter(o *Owner, position uint32) (grant *Grant, own bool) {
	for _, h := range r.holds {
		if h.mode == Deleting && h.has(position) {
			return h.grant, h.grant.owner == o
		}
	}
	return nil, false
}

// MoveTo hands the locks over to the segment that the rows have been merged into.
func (r *Rows) MoveTo(merged *Rows, renumber func(uint32) (uint32, bool)) {
	for _, h := range r.holds {
		if h.grant.Released() {
			continue
		}
		moved := merged.positionsOf(h.grant, h.mode)
		h.positions.Iterate(func(position uint32) bool {
			if position, kept := renumber(position); kept {
				moved.Add(position)
			}
			return true
		})
	}
	r.holds = nil
}

func (h hold) has(position uint32) bool { return !h.grant.Released() && h.positions.Contains(position) }

func (r *Rows) positionsOf(grant *Grant, mode RowMode) *roaring.Bitmap {
	for _, h := range slices.Backward(r.holds) {
		if h.grant == grant && h.mode == mode {
			return h.positions
		}
	}
	added := hold{grant, mode, roaring.New()}
	r.holds = append(slices.DeleteFunc(r.holds, func(h hold) bool { return h.grant.Released() }), added)
	return added.positions
}
