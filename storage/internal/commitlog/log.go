// Package commitlog keeps numbered entries and checkpoints in an object store. It does not look inside them.
package commitlog

import (
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"sync/atomic"

	"pgvenn/storage/internal/codec"
	"pgvenn/storage/internal/object"
)

const (
	// entryCost is what replaying an entry costs beyond its bytes, in bytes: opening and reading a file.
	entryCost = 4 << 10
	// prefixBytes is the size of the header, the number and the epoch.
	prefixBytes = codec.HeaderBytes + 16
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

// File is an entry or a checkpoint.
type File struct {
	object.Info
	Magic  codec.Magic
	number uint64
}

// list returns the files of a kind, by number.
func (k kind) list(objects object.Store) ([]File, error) {
	infos, err := objects.List(k.folder)
	var files []File
	for _, info := range infos {
		if number, err := strconv.ParseUint(path.Base(info.Name), 10, 64); err == nil && info.Name == k.name(number) {
			files = append(files, File{info, k.magic, number})
		}
	}
	return files, err
}

// Files returns what makes up the log: the newest checkpoint, the entry that it covers, and the later ones.
// A writer may be appending meanwhile.
func Files(objects object.Store) ([]File, error) {
	saved, err := checkpoints.list(objects)
	if err != nil {
		return nil, err
	}
	saved = saved[max(0, len(saved)-1):]
	all, err := entries.list(objects)
	if err != nil || len(all) == 0 {
		return saved, err
	}
	last := all[len(all)-1].number
	if last-all[0].number >= uint64(len(all)) {
		// A listing may miss a file that is created while it runs, and yet show a later one.
		if all, err = entries.list(objects); err != nil {
			return nil, err
		}
	}
	all = slices.DeleteFunc(all, func(f File) bool { return f.number > last || len(saved) > 0 && f.number < saved[0].number })
	return append(saved, all...), nil
}

// Log appends entries. Append and Last are for one goroutine at a time.
type Log struct {
	objects *object.Guard
	last    uint64
	epoch   uint64
	// backlog is the cost of replaying the entries since the last checkpoint.
	backlog atomic.Int64
}

// Recover passes the payloads of what Files returned to apply, and returns the log, ready to append under the
// next epoch.
func Recover(objects *object.Guard, files []File, apply func(payload []byte) error) (*Log, error) {
	l := &Log{objects: objects}
	for _, f := range files {
		if f.Magic == entries.magic {
			if f.number == l.last {
				continue
			}
			if f.number != l.last+1 {
				return nil, object.Damaged(entries.name(l.last+1), "it is missing")
			}
			l.backlog.Add(entryCost + f.Size)
		}
		if err := l.replay(f, apply); err != nil {
			return nil, err
		}
	}
	l.epoch++
	return l, nil
}

func (l *Log) replay(f File, apply func([]byte) error) error {
	data, err := codec.ReadSealed(l.objects, f.Info, f.Magic)
	if err != nil {
		return err
	}
	end := len(data) - codec.ChecksumBytes
	if end < prefixBytes {
		return object.Damaged(f.Name, "it is truncated")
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
	return l.objects.Create(k.name(number), codec.Seal(prefix, payload)...)
}

// Last returns the number of the last entry. The first is 1.
func (l *Log) Last() uint64 { return l.last }

// Stopped returns the reason why nothing more can be appended, or nil. Any goroutine may call it.
func (l *Log) Stopped() error { return l.objects.Stopped() }

// Backlog returns the cost of replaying the entries since the last call of ResetBacklog, in bytes.
func (l *Log) Backlog() int64 { return l.backlog.Load() }

// ResetBacklog notes that a checkpoint of the last entry is on its way.
func (l *Log) ResetBacklog() { l.backlog.Store(0) }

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
	l.backlog.Add(entryCost + int64(len(payload)))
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

// WriteCheckpoint stores the state as of an entry that has none yet.
func (l *Log) WriteCheckpoint(number uint64, payload []byte) error {
	return l.write(checkpoints, number, payload)
}

// RemoveBefore removes what came before a checkpoint. The entry that it covers stays, so that a lost checkpoint
// shows as a gap.
func (l *Log) RemoveBefore(number uint64) error {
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
