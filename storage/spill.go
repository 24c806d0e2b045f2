package storage

import (
	"cmp"
	"os"
	"slices"
	"sync"

	"pgvenn/storage/internal/codec"
	"pgvenn/storage/internal/object"
)

// spillFile is a scratch file for rows that wait for the rest of their group. It has no name, so it
// cannot outlive the process.
type spillFile struct {
	// writing is held throughout a spill, which also makes other writers wait for the memory.
	writing sync.Mutex
	file    *os.File
	size    int64
}

type spillPiece struct {
	offset   int64
	length   int
	checksum uint32
}

// spillIfFull moves the groups that have gone longest without a new row to the scratch file, until half
// the budget is free.
func (in *Inserter) spillIfFull() error {
	budget := in.txn.store.options.loadBytes
	if in.buffered.Load() <= budget {
		return nil
	}
	in.spill.writing.Lock()
	defer in.spill.writing.Unlock()
	if in.buffered.Load() <= budget {
		return nil
	}
	for _, g := range in.byLastUse() {
		if in.buffered.Load() <= budget/2 {
			break
		}
		if err := g.buffer.spill(); err != nil {
			return err
		}
	}
	return nil
}

type lastUse struct {
	buffer *groupBuffer
	time   int64
}

func (in *Inserter) byLastUse() (uses []lastUse) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, g := range in.groups {
		uses = append(uses, lastUse{g, g.lastUsed.Load()})
	}
	slices.SortFunc(uses, func(a, b lastUse) int { return cmp.Compare(a.time, b.time) })
	return uses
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
		g.in.buffered.Add(-int64(b.memory()))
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
