// Package lease lets the processes that share a store tell each other that they are alive, and what they still
// read. A lease is an object whose name says it all. Its holder renews it by creating the next and deleting the
// last, and others judge by their own clocks whether it has changed, so no two clocks need agree.
package lease

import (
	"context"
	"crypto/rand"
	"fmt"
	"math"
	"strings"
	"time"

	"pgvenn/storage/internal/codec"
	"pgvenn/storage/internal/object"
)

const (
	// Heartbeat is the longest that a holder leaves its lease unchanged.
	Heartbeat = 2 * time.Second
	// Duration is how long a lease holds without a change.
	Duration = time.Minute
	// renewInterval is the least time between two renewals.
	renewInterval = 250 * time.Millisecond

	// A holder's later names sort after its earlier ones, so a listing that runs in order cannot miss them all.
	nameFormat = object.LeaseFolder + "/%s %020d %d %d"
)

// Hold is what a lease keeps from clean-up. The zero value keeps everything.
type Hold struct {
	// Snapshot is the earliest entry whose data files are needed, and Log the earliest log entry that is.
	Snapshot, Log uint64
}

// Writer is the hold of the writer, which keeps nothing from itself.
var Writer = Hold{math.MaxUint64, math.MaxUint64}

// record is what a lease's name says.
type record struct {
	holder string
	serial uint64
	Hold
}

func (r record) name() string {
	return strings.ReplaceAll(fmt.Sprintf(nameFormat, r.holder, r.serial, r.Snapshot, r.Log), " ", "-")
}

// list returns the leases in order of name.
func list(objects object.Store) (records []record, err error) {
	infos, err := objects.List(object.LeaseFolder)
	for _, info := range infos {
		var r record
		if _, err := fmt.Sscanf(strings.ReplaceAll(info.Name, "-", " "), nameFormat, &r.holder, &r.serial, &r.Snapshot, &r.Log); err == nil {
			records = append(records, r)
		}
	}
	return records, err
}

// Holder keeps a lease. One goroutine uses it at a time.
type Holder struct {
	objects object.Store
	current record
	renewed time.Time
	// written holds the names that may exist.
	written []string
}

// Take returns a holder whose first lease is in the store.
func Take(objects object.Store, hold Hold) (*Holder, error) {
	h := &Holder{objects: objects, current: record{holder: rand.Text()}}
	return h, h.Renew(hold)
}

// Renew replaces the lease, unless it is recent and holds the same.
func (h *Holder) Renew(hold Hold) error {
	if hold == h.current.Hold && time.Since(h.renewed) < Heartbeat-renewInterval {
		return nil
	}
	h.current.serial++
	next, earlier := record{h.current.holder, h.current.serial, hold}, h.written
	h.written = append(h.written, next.name())
	if err := h.objects.Create(next.name(), codec.Header(codec.MagicLease)); err != nil {
		return object.Failure("write", next.name(), err)
	}
	h.current, h.renewed = next, time.Now()
	// What cannot go now goes at a later renewal. Only a holder's last lease counts.
	if object.DeleteAll(h.objects, earlier) == nil {
		h.written = []string{next.name()}
	}
	return nil
}

// Keep renews the lease with what hold returns until ctx ends, and passes each outcome to report.
func (h *Holder) Keep(ctx context.Context, hold func() Hold, report func(error)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(renewInterval):
			report(h.Renew(hold()))
		}
	}
}

// Release ends the lease. If it cannot, the lease runs out.
func (h *Holder) Release() { _ = object.DeleteAll(h.objects, h.written) }
