package dictionary

import (
	"slices"
	"unsafe"

	"pgvenn/internal/sqltype"
	"pgvenn/storage/internal/hashrun"
)

const (
	// minSortedIDs is the number of ids from which a search goes in the order of their hashes.
	minSortedIDs = 1 << 12
	// settled stands for a row that is about to leave a search.
	settled = ^uint32(0)
)

// search finds the ordinals of a vector of ids in the stored runs. Many ids make one pass over each run, which is
// what lets a load go on at speed with a dictionary that is larger than the cache.
type search struct {
	ids      *sqltype.Vector
	ordinals []uint64
	// rows holds the ids that have not been found, and hashes their hashes.
	rows   []uint32
	hashes []uint64
	// searched holds the runs that they are known not to be in.
	searched []*run
}

// newSearch sets the ordinals that need no look-up, and the others to NoOrdinal.
func (d *Dictionary) newSearch(ids *sqltype.Vector, ordinals []uint64) *search {
	s, ownOrdinals := &search{ids: ids, ordinals: ordinals}, d.OwnOrdinals()
	var wanted []hashrun.Entry
	want := func(row int) {
		if ordinals[row] = NoOrdinal; ids.IsNull(row) {
			return
		}
		if wanted == nil {
			wanted = make([]hashrun.Entry, 0, ids.Len()-row)
		}
		wanted = append(wanted, hashrun.Entry{Hash: d.hash(s.id(row)), Number: uint32(row)})
	}
	for row, id := range ids.Ints {
		if ordinals[row] = uint64(id); uint64(id) >= ownOrdinals || ids.IsNull(row) {
			want(row)
		}
	}
	for row := range ids.Strings {
		want(row)
	}
	if len(wanted) >= minSortedIDs {
		wanted = hashrun.Sorted(wanted)
	}
	s.rows, s.hashes = make([]uint32, len(wanted)), make([]uint64, len(wanted))
	for i, e := range wanted {
		s.rows[i], s.hashes[i] = e.Number, e.Hash
	}
	return s
}

// id returns a text or uuid id as it is, and an integer as eight bytes.
func (s *search) id(row int) string {
	if s.ids.Ints != nil {
		return unsafe.String((*byte)(unsafe.Pointer(&s.ids.Ints[row])), 8)
	}
	return s.ids.Strings[row]
}

// in searches the runs that have not been searched before.
func (s *search) in(stored Stored) error {
	// A match is a number above the index of a row.
	var matches []uint64
	for i, r := range stored.runs {
		if len(s.rows) == 0 || i < len(s.searched) && s.searched[i] == r {
			continue
		}
		matches = matches[:0]
		err := r.Find(s.hashes, func(i int, number uint32) error {
			matches = append(matches, uint64(number)<<32|uint64(i))
			return nil
		})
		if err == nil && s.ids.Ints == nil {
			matches, err = s.confirmed(matches, stored)
		}
		if err != nil {
			return err
		}
		s.settle(matches)
	}
	s.searched = stored.runs
	return nil
}

// confirmed returns the matches whose ids are equal too. It reads each page of ids once.
func (s *search) confirmed(matches []uint64, stored Stored) ([]uint64, error) {
	slices.Sort(matches)
	reader, equal := idReader{stored: stored}, matches[:0]
	for _, match := range matches {
		id, err := reader.id(int(match >> 32))
		if err != nil {
			return nil, err
		}
		if id == s.id(int(s.rows[uint32(match)])) {
			equal = append(equal, match)
		}
	}
	return equal, nil
}

// settle sets the ordinals of some matches, and takes them out of the search.
func (s *search) settle(matches []uint64) {
	if len(matches) == 0 {
		return
	}
	for _, match := range matches {
		row := &s.rows[uint32(match)]
		s.ordinals[*row], *row = FirstOrdinal+match>>32, settled
	}
	s.dropSettled()
}

// dropBefore takes the rows before one out of the search.
func (s *search) dropBefore(first int) {
	for i, row := range s.rows {
		if int(row) < first {
			s.rows[i] = settled
		}
	}
	s.dropSettled()
}

func (s *search) dropSettled() {
	rows, hashes, left := s.rows, s.hashes, 0
	for i, row := range rows {
		if rows[left], hashes[left] = row, hashes[i]; row != settled {
			left++
		}
	}
	s.rows, s.hashes = rows[:left], hashes[:left]
}
