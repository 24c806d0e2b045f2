package storage

import (
	"pgvenn/internal/kernel"
	"pgvenn/storage/internal/segment"
)

// AddUsers adds a row for each member of a group's bitmap to a table whose one column is its user key.
// Nothing else may add rows to that group. Many goroutines may call it at once, and it keeps no memory of the
// blocks.
func (in *Inserter) AddUsers(group GroupID, blocks []kernel.Block) error {
	blob := segment.BuildUsers(in.writer.cache, in.table.Columns[0], blocks)
	if blob == nil {
		return nil
	}
	in.users.NoteUse(func(ordinal uint64) bool {
		block := int(ordinal % GroupUsers >> kernel.BlockShift)
		return groupOf(ordinal) == group && block < len(blocks) && kernel.Operand{Words: &blocks[block]}.Has(uint16(ordinal))
	})
	part, err := in.writer.pack(group, blob)
	if err == nil {
		in.buffer(group).built = []*Part{&part}
	}
	return err
}

// Users counts the users that have a row.
func (t *Table) Users() (count int64, err error) {
	for _, group := range t.Groups() {
		parts := t.Parts(group)
		if group == NoGroup {
			continue
		}
		if len(parts) == 1 && parts[0].Segment.Unique() {
			count += int64(parts[0].Rows())
			continue
		}
		var users *Bitmap
		err := eachLiveBatch(parts, allPositions, func(s *Segment, positions []uint32) error {
			offsets, err := s.OffsetsAt(positions)
			users = users.With(sortedSet(offsets))
			return err
		})
		if err != nil {
			return 0, err
		}
		if users != nil {
			count += int64(users.Count())
		}
	}
	return count, nil
}

// HasUser reports whether the user with an ordinal has a row.
func (t *Table) HasUser(ordinal uint64) (bool, error) {
	if ordinal == NoOrdinal {
		return false, nil
	}
	for _, part := range t.Parts(groupOf(ordinal)) {
		positions, err := part.Segment.PositionsOf([]uint32{uint32(ordinal % GroupUsers)})
		if err != nil || len(part.Live(positions)) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}
