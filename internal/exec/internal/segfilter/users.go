package segfilter

import (
	"slices"

	"pgvenn/internal/exec/internal/sieve"
	"pgvenn/internal/kernel"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/storage"
)

// Users returns the users with a live row in a part that passes. The whole filter is evaluated on positions
// before it is projected to users, so that its conditions hold on the same row.
func (f *Filter) Users(part storage.Part) (sieve.Sieve, error) {
	if part.Segment.Layout() == storage.Direct {
		return f.Positions(part)
	}
	if part.Deleted == nil {
		if kept, err := f.keptUsers(part.Segment); kept != nil || err != nil {
			return kept, err
		}
	}
	rows, err := f.Rows(part)
	if err != nil || rows.passing == sieve.Nothing {
		return sieve.Nothing, err
	}
	return rows, nil
}

// keptUsers answers from the user bitmaps that a many-row segment keeps, or returns nil.
func (f *Filter) keptUsers(segment *storage.Segment) (sieve.Sieve, error) {
	if f.root == nil {
		return stored(segment.Users())
	}
	if segment.Unique() {
		return nil, nil
	}
	if f.whole == nil {
		all := plan.AndOf(f.conditions...)
		f.whole = NewCondition(all, f.reads(all), f.scope)
	}
	switch len(f.whole.input) {
	case 1:
		return f.usersByValue(segment.Column(f.storedAs(f.whole.input[0])))
	case 2:
		return f.usersByPair(segment)
	}
	return nil, nil
}

// maxUserBitmaps is the number of bitmaps past which their union costs more than a pass over the rows.
const maxUserBitmaps = 64

func (f *Filter) usersByValue(column *storage.Column) (sieve.Sieve, error) {
	if column.Encoding() != storage.Bitmaps && column.Encoding() != storage.Codes {
		return nil, nil
	}
	if column.HasNulls() {
		if v, err := f.whole.judgeNull(); err != nil || len(v.passed)+len(v.failed) > 0 {
			return nil, err
		}
	}
	v, _, err := f.whole.judgeDistinct(column)
	if err != nil || v.cause != nil || len(v.passed) > maxUserBitmaps {
		return nil, err
	}
	return unionOf(v.passed, column.Users)
}

func (f *Filter) usersByPair(segment *storage.Segment) (sieve.Sieve, error) {
	for first := range 2 {
		pairs, err := segment.Pairs(f.storedAs(f.whole.input[first]), f.storedAs(f.whole.input[1-first]))
		if err != nil {
			return nil, err
		} else if pairs == nil {
			continue
		}
		values := make([]*sqltype.Vector, 2)
		values[first], values[1-first] = pairs.First, pairs.Second
		v, err := f.whole.judge(&sqltype.Batch{Rows: pairs.First.Len(), Columns: values})
		if err != nil || v.cause != nil || len(v.passed) > maxUserBitmaps {
			return nil, err
		}
		return unionOf(v.passed, pairs.Users)
	}
	return nil, nil
}

// Rows is the live rows of a keyed segment that pass a filter. As a sieve it is their users.
type Rows struct {
	Segment *storage.Segment
	passing sieve.Sieve
	// offsets is nil where positions are the offsets.
	offsets []uint32
}

// Rows returns the live rows of a part that pass.
func (f *Filter) Rows(part storage.Part) (*Rows, error) {
	passing, err := f.Positions(part)
	rows := &Rows{Segment: part.Segment, passing: passing}
	if err == nil && part.Segment.Layout() == storage.Sorted && passing != sieve.Nothing {
		rows.offsets, err = part.Segment.Offsets()
	}
	return rows, err
}

// Cost implements sieve.Sieve.
func (r *Rows) Cost() sieve.Cost { return sieve.Rows }

// Narrow implements sieve.Sieve.
func (r *Rows) Narrow(m *sieve.Mask) error {
	asked := m.Operand()
	if r.passing.Cost() < sieve.Rows && m.Count() > fewUsers {
		asked = kernel.All // Testing all the rows is cheaper than finding those of the mask.
	}
	users := m.Scratch().Cleared()
	err := r.eachBlock(m, asked, func(rows *sieve.Mask) error {
		err := r.passing.Narrow(rows)
		offsets := r.offsets[rows.Block()<<kernel.BlockShift:]
		for _, position := range rows.Positions() {
			sieve.Insert(users, uint16(offsets[position]))
		}
		return err
	})
	m.And(kernel.Operand{Words: users})
	return err
}

// Find appends the positions of the rows that belong to a mask's users, and those users, in order.
func (r *Rows) Find(m *sieve.Mask, positions []uint32, users []uint16) ([]uint32, []uint16, error) {
	if r.offsets == nil {
		rows := m.Fork()
		err := rows.Decide(r.passing)
		found := rows.Positions()
		return AppendPositions(positions, m.Block(), found), append(users, found...), err
	}
	start := len(positions)
	err := r.eachBlock(m, m.Operand(), func(rows *sieve.Mask) error {
		err := rows.Decide(r.passing)
		positions = AppendPositions(positions, rows.Block(), rows.Positions())
		return err
	})
	users = slices.Grow(users, len(positions)-start)
	for _, position := range positions[start:] {
		users = append(users, uint16(r.offsets[position]))
	}
	return positions, users, err
}

// fewUsers is the size of mask up to which each user's rows are found by binary search.
const fewUsers = 256

// eachBlock calls visit with a mask of the rows that belong to the asked users of m's block, for each block of
// positions that those rows run through.
func (r *Rows) eachBlock(m *sieve.Mask, asked kernel.Operand, visit func(rows *sieve.Mask) error) error {
	if asked == kernel.None {
		return nil
	}
	scratch, firstUser := m.Scratch(), uint32(m.Block())<<kernel.BlockShift
	from, _ := slices.BinarySearch(r.offsets, firstUser)
	end, _ := slices.BinarySearch(r.offsets, firstUser+kernel.BlockBits)
	scratch.BytesRead += 4 * int64(end-from)
	var few []uint32
	if asked != kernel.All && m.Count() <= fewUsers {
		few = AppendPositions([]uint32{}, m.Block(), m.Positions())
	}
	for mark := scratch.Mark(); from < end; scratch.Release(mark) {
		block := from >> kernel.BlockShift
		start := block << kernel.BlockShift
		to := min(end, start+kernel.BlockBits)
		rows, wanted := scratch.Mask(block), scratch.Cleared()
		markRows(wanted, from-start, r.offsets[from:to], asked, few)
		rows.And(kernel.Operand{Words: wanted})
		if err := visit(rows); err != nil {
			return err
		}
		from = to
	}
	return nil
}

// markRows sets position first+i for each of the offsets that is an asked user's. few lists those users, or is nil.
func markRows(dst *kernel.Block, first int, offsets []uint32, asked kernel.Operand, few []uint32) {
	switch {
	case asked == kernel.All:
		sieve.Fill(dst, first, first+len(offsets))
	case few != nil:
		for _, user := range few {
			from, _ := slices.BinarySearch(offsets, user)
			to, _ := slices.BinarySearch(offsets, user+1)
			sieve.Fill(dst, first+from, first+to)
		}
	default:
		flip := asked.Flip()
		for i, offset := range offsets {
			user, position := uint16(offset), uint16(first+i)
			dst[position/64] |= ((asked.Words[user/64] ^ flip) >> (user % 64) & 1) << (position % 64)
		}
	}
}
