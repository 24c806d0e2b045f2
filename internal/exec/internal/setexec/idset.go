package setexec

import (
	"github.com/RoaringBitmap/roaring/v2"

	"pgvenn/internal/exec/internal/pipeline"
	"pgvenn/internal/exec/internal/sieve"
	"pgvenn/internal/kernel"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/storage"
)

// idSet is the users that a list or a subquery names, as their offsets in each group.
type idSet struct {
	ids     *idSpace
	byGroup map[storage.GroupID]*roaring.Bitmap
}

func newIDSet(ids *idSpace) *idSet {
	return &idSet{ids: ids, byGroup: map[storage.GroupID]*roaring.Bitmap{}}
}

func (s *idSet) load(set plan.UserSet) error {
	rt := s.ids.rt
	if list, ok := set.(*plan.SetList); ok {
		array, err := plan.EvalConstant(list.IDs, rt)
		if err != nil || array.IsNull() {
			return err
		}
		return s.add(array.Object().(*sqltype.Array).Elems)
	}
	source, err := rt.Open(set.(*plan.SetOf).Query)
	if err != nil {
		return err
	}
	return pipeline.Drain(rt, source, func(_ int, rows *sqltype.Batch) error { return s.add(rows.Columns[0]) })
}

// bytesPerMember is the most that a member of a Roaring bitmap takes.
const bytesPerMember = 2

func (s *idSet) add(ids *sqltype.Vector) error {
	s.ids.mu.Lock()
	defer s.ids.mu.Unlock()
	ordinals, err := s.ids.ordinals(ids)
	if err != nil {
		return err
	}
	var bitmap *roaring.Bitmap
	last, added := storage.NoGroup, 0
	for _, ordinal := range ordinals {
		group, offset := split(ordinal)
		if group == storage.NoGroup {
			continue
		}
		if group != last {
			if bitmap, last = s.byGroup[group], group; bitmap == nil {
				bitmap = roaring.New()
				s.byGroup[group] = bitmap
			}
		}
		if bitmap.CheckedAdd(offset) {
			added++
		}
	}
	return s.ids.rt.Charge(added * bytesPerMember)
}

func (s *idSet) sieve(group storage.GroupID) sieve.Sieve {
	if bitmap := s.byGroup[group]; bitmap != nil {
		return listed{bitmap}
	}
	return sieve.Nothing
}

type listed struct{ offsets *roaring.Bitmap }

func (listed) Cost() sieve.Cost { return sieve.Free }

func (l listed) Narrow(m *sieve.Mask) error {
	block := uint32(m.Block())
	members := l.offsets.Iterator()
	members.AdvanceIfNeeded(block << kernel.BlockShift)
	inBlock := func() bool { return members.HasNext() && members.PeekNext()>>kernel.BlockShift == block }
	if !inBlock() {
		m.And(kernel.None)
		return nil
	}
	users := m.Scratch().Cleared()
	for inBlock() {
		sieve.Insert(users, uint16(members.Next()))
	}
	m.And(kernel.Operand{Words: users})
	return nil
}
