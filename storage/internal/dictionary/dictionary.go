// Package dictionary hands out dense ordinals to user ids, and maps them both ways.
package dictionary

import (
	"encoding/binary"
	"math"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
	"pgvenn/storage/internal/cells"
	"pgvenn/storage/internal/chunk"
	"pgvenn/storage/internal/codec"
	"pgvenn/storage/internal/hashrun"
	"pgvenn/storage/internal/segment"
)

const (
	// FirstOrdinal is the first ordinal that a dictionary hands out. Below it an ordinal is the id.
	FirstOrdinal = 1 << 32
	// NoOrdinal stands for NULL and for an id that has no ordinal.
	NoOrdinal = ^uint64(0)
	// MaxIDs is the most ids that one dictionary encodes.
	MaxIDs = math.MaxUint32

	groupUsers = 1 << segment.GroupShift
	// maxRecentBytes is the memory at which recent ids are stored without waiting for a commit.
	maxRecentBytes = 128 << 20
)

// Dictionary maps the ids of one space to ordinals and back. It is safe for concurrent use.
type Dictionary struct {
	space catalog.IDSpace
	cache *chunk.Cache
	save  func(Update) error

	// assigning is shared by the calls of Assign, and Forget holds them off.
	assigning sync.RWMutex
	watched   atomic.Pointer[watchlist]
	// writing is held to hand out ordinals and to store them. Look-ups go on while it is.
	writing sync.Mutex
	// mu guards what follows. Readers hold it throughout, so none is left in a file that a merge retired.
	mu     sync.RWMutex
	stored Stored
	// recent holds the ids that are not durable yet. Their numbers follow those of the stored ones.
	recent      cells.List
	recentIndex cells.Index
}

// New returns an empty dictionary, which makes its updates durable through save.
func New(space catalog.IDSpace, cache *chunk.Cache, save func(Update) error) *Dictionary {
	return &Dictionary{space: space, cache: cache, save: save}
}

// Restore gives a dictionary that is not in use yet what recovery found.
func (d *Dictionary) Restore(stored Stored) { d.stored = stored }

// pending is the ids in a vector that have no ordinal so far.
type pending struct {
	rows []int32
	// ids holds a text or uuid id as it is, and an integer as eight bytes.
	ids []string
}

// Lookup sets the ordinal of each id, or NoOrdinal.
func (d *Dictionary) Lookup(ids *sqltype.Vector, ordinals []uint64) error {
	p := d.encodedIDs(ids, ordinals)
	if len(p.rows) == 0 {
		return nil
	}
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.find(&p, ordinals)
}

// Assign is Lookup, but gives the next free ordinals to the ids that have none.
func (d *Dictionary) Assign(ids *sqltype.Vector, ordinals []uint64) error {
	p := d.encodedIDs(ids, ordinals)
	if len(p.rows) == 0 {
		return nil
	}
	d.assigning.RLock()
	defer d.assigning.RUnlock()
	defer d.noteAssigned(ordinals)
	d.mu.RLock()
	sealed := d.stored.count()
	err := d.findStored(&p, ordinals)
	d.mu.RUnlock()
	if err != nil || len(p.rows) == 0 {
		return err
	}
	d.writing.Lock()
	defer d.writing.Unlock()
	for len(p.rows) > 0 {
		if d.recentIsFull() {
			if err := d.seal(); err != nil {
				return err
			}
		}
		if sealed != d.stored.count() {
			sealed = d.stored.count()
			if err := d.findStored(&p, ordinals); err != nil {
				return err
			}
		}
		if err := d.addRecent(&p, ordinals); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dictionary) recentIsFull() bool {
	return d.recent.Len() > 0 && ((d.stored.count()+d.recent.Len())%groupUsers == 0 || d.recent.Bytes() > maxRecentBytes)
}

// addRecent resolves pending ids that are not stored, up to the end of a group.
func (d *Dictionary) addRecent(p *pending, ordinals []uint64) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	sealed := d.stored.count()
	d.recentIndex.Warm(p.ids)
	for room := groupUsers - sealed%groupUsers; len(p.rows) > 0 && d.recent.Len() < room; {
		if sealed+d.recent.Len() == MaxIDs {
			return sqltype.Errorf(pgerrcode.ProgramLimitExceeded, "a user dictionary can hold at most %d ids", MaxIDs)
		}
		ordinals[p.rows[0]] = FirstOrdinal + uint64(sealed+d.recentIndex.Intern(&d.recent, p.ids[0]))
		p.rows, p.ids = p.rows[1:], p.ids[1:]
	}
	return nil
}

// encodedIDs sets the ordinals that need no look-up, and returns the other ids.
func (d *Dictionary) encodedIDs(ids *sqltype.Vector, ordinals []uint64) (p pending) {
	ownOrdinals := d.OwnOrdinals()
	for row, id := range ids.Ints {
		if ordinals[row] = uint64(id); uint64(id) >= ownOrdinals || ids.IsNull(row) {
			ordinals[row] = NoOrdinal
			if !ids.IsNull(row) {
				p.rows = append(p.rows, int32(row))
			}
		}
	}
	if len(p.rows) > 0 {
		words := make([]uint64, len(p.rows))
		p.ids = make([]string, len(p.rows))
		for i, row := range p.rows {
			words[i] = uint64(ids.Ints[row])
			p.ids[i] = codec.StringOf(codec.BytesOf(words[i : i+1]))
		}
	}
	for row, id := range ids.Strings {
		if ordinals[row] = NoOrdinal; !ids.IsNull(row) {
			p.rows, p.ids = append(p.rows, int32(row)), append(p.ids, id)
		}
	}
	return p
}

func integerOf(id string) uint64 { return binary.LittleEndian.Uint64([]byte(id)) }

// hash is one-to-one for integers, so that a match of theirs needs no look at the id.
func (d *Dictionary) hash(id string) uint64 {
	if d.space.Class == catalog.IntegerIDs {
		return hashrun.Mix(integerOf(id))
	}
	return xxhash.Sum64String(id)
}

func (d *Dictionary) find(p *pending, ordinals []uint64) error {
	if err := d.findStored(p, ordinals); err != nil {
		return err
	}
	for i, id := range p.ids {
		if number := d.recentIndex.Find(&d.recent, id); number >= 0 {
			ordinals[p.rows[i]] = FirstOrdinal + uint64(d.stored.count()+number)
		}
	}
	return nil
}

// findStored resolves the pending ids that are stored.
func (d *Dictionary) findStored(p *pending, ordinals []uint64) error {
	hashes := make([]uint64, len(p.ids))
	for i, id := range p.ids {
		hashes[i] = d.hash(id)
	}
	reader := idReader{stored: d.stored}
	for _, r := range d.stored.runs {
		err := r.Find(hashes, func(i int, number uint32) error {
			if d.space.Class != catalog.IntegerIDs {
				if id, err := reader.id(int(number)); err != nil || id != p.ids[i] {
					return err
				}
			}
			ordinals[p.rows[i]] = FirstOrdinal + uint64(number)
			return nil
		})
		if err != nil {
			return err
		}
		left := 0
		for i, row := range p.rows {
			if ordinals[row] == NoOrdinal {
				p.rows[left], p.ids[left], hashes[left] = row, p.ids[i], hashes[i]
				left++
			}
		}
		p.rows, p.ids, hashes = p.rows[:left], p.ids[:left], hashes[:left]
	}
	return nil
}

// IDs returns the ids, as values of t, of the users at some offsets in a group. An ordinal that has not
// been handed out gives NULL.
func (d *Dictionary) IDs(t sqltype.Type, group segment.GroupID, offsets []uint32) (*sqltype.Vector, error) {
	ids, base := sqltype.NewVector(t, len(offsets)), uint64(group)<<segment.GroupShift
	if base < FirstOrdinal {
		for i, offset := range offsets {
			ids.Ints[i] = int64(base) + int64(offset)
		}
		return ids, nil
	}
	d.mu.RLock()
	defer d.mu.RUnlock()
	reader, assigned := idReader{stored: d.stored}, d.stored.count()+d.recent.Len()
	for i, offset := range offsets {
		number := int(base-FirstOrdinal) + int(offset)
		if number >= assigned {
			ids.SetNull(i)
			continue
		}
		id, err := d.id(&reader, number)
		if err != nil {
			return nil, err
		}
		if ids.Ints != nil {
			ids.Ints[i] = int64(integerOf(id))
		} else {
			ids.Strings[i] = id
		}
	}
	return ids, nil
}

func (d *Dictionary) id(reader *idReader, number int) (string, error) {
	if sealed := d.stored.count(); number >= sealed {
		return d.recent.At(number - sealed), nil
	}
	return reader.id(number)
}
