package storage

import (
	"cmp"
	"iter"
	"maps"
	"os"
	"slices"

	"pgvenn/storage/internal/codec"
	"pgvenn/storage/internal/object"
)

// spillFile is a scratch file for rows that wait for the rest of their group. It has no name, so it
// cannot outlive the process.
type spillFile struct {
	file *os.File
	size int64
}

type spillPiece struct {
	offset   int64
	length   int
	checksum uint32
}

// makeRoom spills once the rows that wait in all loads have passed their share of memory. It takes the largest
// loads first, which may be stalled, and their groups that have gone longest without a row, until half is free.
func (in *Inserter) makeRoom() error {
	m, budget := in.writer.memory, in.writer.options.waitingBytes()
	if in.buffered.Load() <= min(smallLoadBytes, budget) {
		return nil
	}
	if m.join(in); m.buffered.Load() <= budget {
		return nil
	}
	m.spilling.Lock()
	defer m.spilling.Unlock()
	if m.buffered.Load() <= budget {
		return nil
	}
	for _, load := range m.largestFirst() {
		for _, g := range load.byLastUse() {
			if m.buffered.Load() <= budget/2 {
				return nil
			}
			if err := g.spill(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *Inserter) byLastUse() []*groupBuffer {
	in.mu.Lock()
	defer in.mu.Unlock()
	return sortedBy(maps.Values(in.groups), func(g *groupBuffer) int64 { return g.lastUsed.Load() })
}

// sortedBy sorts items by a key that may change meanwhile.
func sortedBy[T comparable](items iter.Seq[T], key func(T) int64) []T {
	keys := map[T]int64{}
	for item := range items {
		keys[item] = key(item)
	}
	return slices.SortedFunc(maps.Keys(keys), func(a, b T) int { return cmp.Compare(keys[a], keys[b]) })
}

func (g *groupBuffer) spill() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	b := &g.waiting
	if b.rows == nil {
		return nil
	}
	pieces := b.spilled
	err := b.rows.Encode(func(data []byte) error {
		piece, err := g.in.spill.write(g.in.txn.store.options.scratchDir, data)
		pieces = append(pieces, piece)
		return err
	})
	if err == nil {
		g.in.charge(-int64(b.memory()))
		*b = backlog{spilled: pieces, spilledRows: b.len(), spilledBytes: b.weight()}
	}
	return err
}

func (f *spillFile) write(dir string, data []byte) (piece spillPiece, err error) {
	if f.file == nil {
		if f.file, err = os.CreateTemp(dir, "spill"); err == nil {
			err = os.Remove(f.file.Name())
		}
		if err != nil {
			return piece, object.Failure("create", dir, err)
		}
	}
	piece = spillPiece{offset: f.size, length: len(data), checksum: codec.Checksum(0, data)}
	f.size += int64(len(data))
	_, err = f.file.WriteAt(data, piece.offset)
	return piece, object.Failure("write", f.file.Name(), err)
}

// read passes each piece to visit, which must not keep it.
func (f *spillFile) read(pieces []spillPiece, visit func([]byte) error) error {
	var data []byte
	for _, piece := range pieces {
		data = slices.Grow(data[:0], piece.length)[:piece.length]
		if _, err := f.file.ReadAt(data, piece.offset); err != nil {
			return object.Failure("read", f.file.Name(), err)
		}
		if codec.Checksum(0, data) != piece.checksum {
			return object.Damaged(f.file.Name(), "checksum mismatch")
		}
		if err := visit(data); err != nil {
			return err
		}
	}
	return nil
}

func (f *spillFile) close() {
	if f.file != nil {
		_ = f.file.Close() // Nothing in it is needed any more.
		f.file = nil
	}
}
