package bitmap

import (
	"pgvenn/internal/kernel"
)

// writer makes a set from containers in the order of their keys.
type writer struct {
	keys       []uint64
	containers []container
	// free is the rest of the last allocation, which containers share so that tiny ones cost none each.
	free      []uint16
	allocated int
}

const maxAllocation = 32 * maxListed

func (w *writer) allocate(n int) []uint16 {
	if len(w.free) < n {
		w.free = make([]uint16, max(n, min(w.allocated/2, maxAllocation)))
		w.allocated += len(w.free)
	}
	data := w.free[:n:n]
	w.free = w.free[n:]
	return data
}

func (w *writer) finish() *form {
	f := &form{keys: w.keys, containers: w.containers}
	for i := range f.containers {
		f.count += uint64(f.containers[i].count)
		f.bytes += containerBytes + 2*len(f.containers[i].data)
	}
	return f
}

func (w *writer) set() *Set { return newSet(w.finish()) }

func (w *writer) add(key uint64, c container) {
	w.keys, w.containers = append(w.keys, key), append(w.containers, c)
}

func (w *writer) addAll(keys []uint64, containers []container) {
	w.keys, w.containers = append(w.keys, keys...), append(w.containers, containers...)
}

// addSorted adds distinct ascending members.
func (w *writer) addSorted(members []uint64) {
	for len(members) > 0 {
		n := inFirstBlock(members)
		data := w.allocate(min(n, maxListed))
		if n <= maxListed {
			for i := range data {
				data[i] = uint16(members[i])
			}
		} else {
			insertMembers(wordsOf(data), members[:n])
		}
		w.add(keyOf(members[0]), container{data: data, count: int32(n)})
		members = members[n:]
	}
}

// inFirstBlock returns how many of some ascending members share the block of the first.
func inFirstBlock(members []uint64) int {
	n := 1
	for n < len(members) && keyOf(members[n]) == keyOf(members[0]) {
		n++
	}
	return n
}

func insertMembers(words *kernel.Block, members []uint64) {
	for _, member := range members {
		words[uint16(member)/64] |= 1 << (member % 64)
	}
}

// addPiece adds a block's members, as runs if runs went into them and that is smaller.
func (w *writer) addPiece(key uint64, p piece, s *scratch) {
	switch {
	case p.source != nil:
		w.add(key, *p.source)
	case !p.isList() || s.sawRuns && len(p.list) > maxNeverRuns:
		w.addDense(key, s.dense(p), s.sawRuns)
	case len(p.list) > 0:
		data := w.allocate(len(p.list))
		w.add(key, container{data: data, count: int32(copy(data, p.list))})
	}
}

func (w *writer) addDense(key uint64, members kernel.Operand, tryRuns bool) {
	c := container{count: int32(kernel.AndCount(members, kernel.All, kernel.All))}
	if c.count == 0 {
		return
	}
	size, runs := min(int(c.count), maxListed), maxListed
	if tryRuns && c.count < kernel.BlockBits {
		runs = countRuns(members)
	}
	switch {
	case tryRuns && c.count == kernel.BlockBits:
		c = fullContainer
	case 1+2*runs < size:
		c.data, c.isRuns = w.allocate(2*runs), true
		writeRuns(c.data, members)
	case c.isList():
		s := newScratch()
		c.data = w.allocate(size)
		copy(c.data, s.positions(members))
		s.close()
	default:
		c.data = w.allocate(size)
		kernel.And(wordsOf(c.data), members, kernel.All, kernel.All)
	}
	w.add(key, c)
}
