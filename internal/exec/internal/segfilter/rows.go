package segfilter

import (
	"math/bits"
	"slices"

	"pgvenn/internal/exec/internal/sieve"
	"pgvenn/internal/kernel"
	"pgvenn/storage"
)

// Rows is the live rows of a keyed segment that pass a filter. As a sieve it is their users.
type Rows struct {
	Segment *storage.Segment
	passing sieve.Sieve
	// The offsets are nil where positions are the offsets.
	owned
	// passingOwned runs the filter's kernels before it looks at any row's user, and its scans after.
	passingOwned sieve.Sieve
}

// Rows returns the live rows of a part that pass.
func (f *Filter) Rows(part storage.Part) (*Rows, error) {
	passing, err := f.Positions(part)
	rows := &Rows{Segment: part.Segment, passing: passing}
	if err == nil && part.Segment.Layout() == storage.Sorted && passing != sieve.Nothing {
		rows.offsets, err = part.Segment.Offsets()
		rows.passingOwned = sieve.And(&rows.owned, passing)
	}
	return rows, err
}

// Cost implements sieve.Sieve.
func (r *Rows) Cost() sieve.Cost { return sieve.Rows }

// Narrow implements sieve.Sieve.
func (r *Rows) Narrow(m *sieve.Mask) error {
	users := m.Scratch().Cleared()
	err := r.eachBlock(m, func(rows *sieve.Mask, wanted sieve.Sieve) error {
		if r.passing.Cost() < sieve.Rows {
			wanted = r.passing // Users outside the mask drop out at the end, in one pass.
		}
		err := wanted.Narrow(rows)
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
	err := r.eachBlock(m, func(rows *sieve.Mask, wanted sieve.Sieve) error {
		err := rows.Decide(wanted)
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

// eachBlock calls visit for each block of positions that the rows of m's users run through. Of the rows that
// it is given, those in wanted pass the filter and belong to m's users.
func (r *Rows) eachBlock(m *sieve.Mask, visit func(rows *sieve.Mask, wanted sieve.Sieve) error) error {
	if r.asked = m.Operand(); r.asked == kernel.None {
		return nil
	}
	scratch, firstUser := m.Scratch(), uint32(m.Block())<<kernel.BlockShift
	from, _ := slices.BinarySearch(r.offsets, firstUser)
	end, _ := slices.BinarySearch(r.offsets, firstUser+kernel.BlockBits)
	scratch.BytesRead += 4 * int64(end-from)
	var few []uint32
	wanted := r.passingOwned
	if r.asked == kernel.All {
		wanted = r.passing
	} else if m.Count() <= fewUsers {
		few, wanted = AppendPositions([]uint32{}, m.Block(), m.Positions()), r.passing
	}
	for mark := scratch.Mark(); from < end; scratch.Release(mark) {
		block := from >> kernel.BlockShift
		start := block << kernel.BlockShift
		to := min(end, start+kernel.BlockBits)
		rows, candidates := scratch.Mask(block), scratch.Cleared()
		if few == nil {
			sieve.Fill(candidates, from-start, to-start)
		}
		for _, user := range few {
			first, _ := slices.BinarySearch(r.offsets[from:to], user)
			last, _ := slices.BinarySearch(r.offsets[from:to], user+1)
			sieve.Fill(candidates, from-start+first, from-start+last)
		}
		rows.And(kernel.Operand{Words: candidates})
		if err := visit(rows, wanted); err != nil {
			return err
		}
		from = to
	}
	return nil
}

// owned is the rows whose users are asked for, among the rows of one block of users.
type owned struct {
	offsets []uint32
	asked   kernel.Operand
}

func (*owned) Cost() sieve.Cost { return sieve.Rows }

func (o *owned) Narrow(m *sieve.Mask) error {
	offsets, asked, askedFlip := o.offsets[m.Block()<<kernel.BlockShift:], o.asked.Words, o.asked.Flip()
	m.Replace(func(dst *kernel.Block, rows kernel.Operand) bool {
		var seen uint64
		for i, word := range rows.Words {
			var kept uint64
			for word ^= rows.Flip(); word != 0; word &= word - 1 {
				user := uint16(offsets[i*64+bits.TrailingZeros64(word)])
				kept |= word & -word & -((asked[user/64] ^ askedFlip) >> (user % 64) & 1)
			}
			dst[i], seen = kept, seen|kept
		}
		return seen != 0
	})
	return nil
}
