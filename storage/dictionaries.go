package storage

import (
	"sync"

	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
	"pgvenn/storage/internal/chunk"
	"pgvenn/storage/internal/dictionary"
	"pgvenn/storage/internal/segment"
)

// dictionaries holds the live dictionaries of a database, each made when it is first asked for.
type dictionaries struct {
	store    *Store
	database catalog.ID

	mu      sync.Mutex
	bySpace map[catalog.IDSpace]*Dictionary
}

func (s *Store) newDictionaries(database catalog.ID) *dictionaries {
	return &dictionaries{store: s, database: database, bySpace: map[catalog.IDSpace]*Dictionary{}}
}

func (d *dictionaries) of(space catalog.IDSpace) *Dictionary {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bySpace[space] == nil {
		d.bySpace[space] = dictionary.New(space, d.store.cache, func(update dictionary.Update) error {
			return d.save(space, update)
		})
	}
	return d.bySpace[space]
}

// save commits an update of a dictionary, in an entry of its own.
func (d *dictionaries) save(space catalog.IDSpace, update dictionary.Update) error {
	packer := d.store.files.newPacker()
	defer func() { d.store.files.discard(packer.Files()) }()
	for _, blob := range update.Blobs() {
		if err := packer.Add(blob); err != nil {
			return err
		}
	}
	if err := packer.Flush(); err != nil {
		return err
	}
	return d.store.commit(useDatabase{d.database}, updateDictionary{space, update})
}

// openPart opens a segment of a table, whose user key it reads through the table's dictionary.
func (d *dictionaries) openPart(table *catalog.Relation, group GroupID, blob *chunk.Blob) (Part, error) {
	var ids segment.IDFunc
	if group != NoGroup {
		users := d.of(table.UserKey.Space)
		ids = func(t sqltype.Type, offsets []uint32) (*sqltype.Vector, error) { return users.IDs(t, group, offsets) }
	}
	opened, err := segment.Open(blob, ids)
	d.attach(table, opened)
	return Part{Segment: opened}, err
}
