// Package commitlog keeps numbered entries and checkpoints in an object store. It does not look inside them.
package commitlog

import (
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"strconv"

	"pgvenn/storage/internal/codec"
	"pgvenn/storage/internal/object"
)

const (
	// entryCost is what replaying an entry costs beyond its bytes, in bytes: opening and reading a file.
	entryCost = 4 << 10
	// prefixBytes is the size of the header, the number and the epoch.
	prefixBytes   = codec.HeaderBytes + 16
	checksumBytes = 4
)

// kind is entries or checkpoints, which have one form.
type kind struct {
	folder string
	magic  codec.Magic
}

var (
	entries     = kind{"log", codec.MagicEntry}
	checkpoints = kind{"checkpoint", codec.MagicCheckpoint}
)

func (k kind) name(number uint64) string { return fmt.Sprintf("%s/%020d", k.folder, number) }

type file struct {
	object.Info
	number uint64
}

// list returns the files of a kind, by number.
func (k kind) list(objects object.Store) ([]file, error) {
	infos, err := objects.List(k.folder)
	var files []file
	for _, info := range infos {
		if number, err := strconv.ParseUint(path.Base(info.Name), 10, 64); err == nil && info.Name == k.name(number) {
			files = append(files, file{info, number})
		}
	}
	return files, err
}

// Log appends entries. Apart from WriteCheckpoint, its methods are for one goroutine at a time.
type Log struct {
	objects *object.Guard
	last    uint64
	epoch   uint64
	// backlog is the cost of replaying the entries since the last checkpoint.
	backlog int64
}

// Recover passes the newest checkpoint and each later entry to apply, and returns the log, ready to append
// under the next epoch.
func Recover(objects *object.Guard, apply func(payload []byte) error) (*Log, error) {
	l := &Log{objects: objects}
	saved, err := checkpoints.list(objects)
	if err != nil {
		return nil, err
	}
	if len(saved) > 0 {
		if err := l.replay(checkpoints, saved[len(saved)-1], apply); err != nil {
			return nil, err
		}
	}
	files, err := entries.list(objects)
	if err != nil {
		return nil, err
	}
	for _, entry := range files {
		if entry.number <= l.last {
			continue
		}
		if entry.number != l.last+1 {
			return nil, object.Damaged(entries.name(l.last+1), "it is missing")
		}
		if err := l.replay(entries, entry, apply); err != nil {
			return nil, err
		}
		l.backlog += entryCost + entry.Size
	}
	l.epoch++
	return l, nil
}

func (l *Log) replay(k kind, f file, apply func([]byte) error) error {
	data, err := object.Read(l.objects, f.Info)
	if err != nil {
		return err
	}
	if err := codec.CheckHeader(f.Name, k.magic, data); err != nil {
		return err
	}
	end := len(data) - checksumBytes
	if end < prefixBytes || codec.Checksum(0, data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return object.Damaged(f.Name, "checksum mismatch")
	}
	number, epoch := binary.LittleEndian.Uint64(data[codec.HeaderBytes:]), binary.LittleEndian.Uint64(data[codec.HeaderBytes+8:])
	if number != f.number || epoch < l.epoch {
		return object.Damaged(f.Name, fmt.Sprintf("it holds entry %d of epoch %d", number, epoch))
	}
	if err := apply(data[prefixBytes:end]); err != nil {
		return object.Damaged(f.Name, err.Error())
	}
	l.last, l.epoch = number, epoch
	return nil
}

func (l *Log) write(k kind, number uint64, payload []byte) error {
	prefix := binary.LittleEndian.AppendUint64(codec.Header(k.magic), number)
	prefix = binary.LittleEndian.AppendUint64(prefix, l.epoch)
	sum := codec.Checksum(codec.Checksum(0, prefix), payload)
	return l.objects.Create(k.name(number), prefix, payload, binary.LittleEndian.AppendUint32(nil, sum))
}

// Last returns the number of the last entry. The first is 1.
func (l *Log) Last() uint64 { return l.last }

// Backlog returns the cost of replaying the entries since the last call of ResetBacklog, in bytes.
func (l *Log) Backlog() int64 { return l.backlog }

// ResetBacklog notes that a checkpoint of the last entry is on its way.
func (l *Log) ResetBacklog() { l.backlog = 0 }

// Append durably adds the next entry. After an error, either it is not there or writes have stopped.
func (l *Log) Append(payload []byte) error {
	if err := l.write(entries, l.last+1, payload); err != nil {
		return err
	}
	if err := l.checkBoundary(l.last + 1); err != nil {
		l.objects.Stop(err)
		return err
	}
	l.last++
	l.backlog += entryCost + int64(len(payload))
	return nil
}

// checkBoundary fails if a checkpoint already covers an entry that was just created. Then the name was free
// only because another writer had taken over and cleaned up, and no reader will look at the entry.
func (l *Log) checkBoundary(number uint64) error {
	saved, err := checkpoints.list(l.objects)
	if err == nil && len(saved) > 0 && saved[len(saved)-1].number >= number {
		return object.Failure("write", entries.name(number), errors.New("another writer has taken over the log"))
	}
	return err
}

// WriteCheckpoint stores the state as of an entry, then removes what came before. The entry itself stays,
// so that a lost checkpoint shows as a gap.
func (l *Log) WriteCheckpoint(number uint64, payload []byte) error {
	if err := l.write(checkpoints, number, payload); err != nil {
		return err
	}
	for _, k := range []kind{entries, checkpoints} {
		files, err := k.list(l.objects)
		for ; err == nil && len(files) > 0 && files[0].number < number; files = files[1:] {
			err = l.objects.Delete(files[0].Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
