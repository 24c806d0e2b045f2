package chunk

import (
	"sync"

	"pgvenn/storage/internal/codec"
	"pgvenn/storage/internal/object"
)

const (
	// FileBytes is the size at which a data file is full: large enough that its sync costs little.
	FileBytes = 32 << 20
	// InlineBytes is the most that a packer leaves in memory, to travel in a log entry.
	InlineBytes = 64 << 10
)

// Packer moves new blobs from memory to data files, many to a file. It is safe for concurrent use.
type Packer struct {
	objects object.Store
	newName func() string

	mu      sync.Mutex
	taken   map[*Blob]bool
	waiting []*Blob
	bytes   int
	files   []string
}

// NewPacker returns a packer that gets the name of each file from newName.
func NewPacker(objects object.Store, newName func() string) *Packer {
	return &Packer{objects: objects, newName: newName, taken: map[*Blob]bool{}}
}

// Add takes a blob, unless it has done so or the blob is in a file, and writes a file if that fills one.
func (p *Packer) Add(blob *Blob) error {
	p.mu.Lock()
	if !p.taken[blob] && blob.File() == "" {
		p.taken[blob], p.waiting = true, append(p.waiting, blob)
		p.bytes += blob.size
	}
	p.mu.Unlock()
	return p.writeOver(FileBytes)
}

// Flush writes the blobs that are waiting, unless they are small enough to stay in memory.
func (p *Packer) Flush() error { return p.writeOver(InlineBytes) }

// Files returns the names of the files that the packer has tried to write.
func (p *Packer) Files() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.files
}

func (p *Packer) writeOver(limit int) error {
	name, blobs := p.takeOver(limit)
	if blobs == nil {
		return nil
	}
	pieces := [][]byte{codec.Header(codec.MagicData)}
	for _, blob := range blobs {
		pieces = append(pieces, blob.location.Load().body)
	}
	if err := p.objects.Create(name, pieces...); err != nil {
		return err
	}
	offset := int64(codec.HeaderBytes)
	for _, blob := range blobs {
		blob.location.Store(&location{file: name, offset: offset})
		offset += int64(blob.size)
	}
	return nil
}

func (p *Packer) takeOver(limit int) (name string, blobs []*Blob) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bytes <= limit {
		return "", nil
	}
	name, blobs = p.newName(), p.waiting
	p.waiting, p.bytes, p.files = nil, 0, append(p.files, name)
	return name, blobs
}
