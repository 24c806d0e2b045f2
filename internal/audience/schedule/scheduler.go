package schedule

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"pgvenn/internal/audience"
	"pgvenn/internal/catalog"
	"pgvenn/internal/sqlerr"
	"pgvenn/internal/sqltype"
	"pgvenn/storage"
)

const (
	// interval is the least time between two looks for work, unless a lane has been freed.
	interval = 50 * time.Millisecond
	// maxSleep is the most.
	maxSleep = time.Hour
	// A lane rests for one part in restShare of the time that it has worked, and at most for maxRest.
	restShare = 4
	maxRest   = 10 * time.Millisecond
)

// Host is what the scheduler needs of the server.
type Host interface {
	// IsStandby reports whether the server cannot write yet.
	IsStandby() bool
	// Begin starts a transaction. The slow ones together get one share of the cores.
	Begin(ctx context.Context, database *catalog.Database, isSlow bool) Transaction
}

// Transaction is one in which audiences are refreshed.
type Transaction interface {
	Data() *storage.Txn
	// Refresh runs an automatic refresh as the audience's owner. If that fails it is undone, and the transaction goes on.
	Refresh(ctx context.Context, audience *catalog.Relation) error
	Commit(ctx context.Context) error
	// Close rolls back what has not been committed.
	Close()
}

// Scheduler refreshes the audiences of all databases. Its methods are safe for concurrent use.
type Scheduler struct {
	store *storage.Store
	host  Host
	// refreshes and failures count the automatic refreshes by their outcome.
	refreshes, failures atomic.Int64

	mu      sync.Mutex
	watches map[catalog.ID]*watch
	lanes   lanes
	// turns counts the looks, so that each database in turn is the first to be offered a lane.
	turns int
}

// New returns a scheduler that has not started.
func New(store *storage.Store, host Host) *Scheduler {
	return &Scheduler{store: store, host: host, watches: map[catalog.ID]*watch{}}
}

// Start runs the scheduler until ctx ends or stop is called. stop waits for the rounds under way to roll back.
func (s *Scheduler) Start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	freed := make(chan struct{}, len(lanes{}))
	running.Go(func() {
		for ctx.Err() == nil {
			started := time.Now()
			tenure := s.store.Tenure()
			rounds, wake, err := s.look(tenure)
			if err != nil {
				slog.Error("cannot schedule audiences", "error", err)
			}
			for _, r := range rounds {
				running.Go(func() { s.runLane(ctx, r, freed) })
			}
			awaitWork(ctx, max(interval, time.Since(started)*restShare), tenure, wake, freed)
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// awaitWork rests, and then waits for the end of a tenure or for the time to wake. A freed lane ends both at once.
func awaitWork(ctx context.Context, rest time.Duration, tenure *storage.Tenure, wake time.Time, freed <-chan struct{}) {
	select {
	case <-time.After(rest):
	case <-freed:
		return
	case <-ctx.Done():
	}
	select {
	case <-tenure.Ended():
	case <-time.After(time.Until(wake)):
	case <-freed:
	case <-ctx.Done():
	}
}

// look notes what has been committed, and returns a round for each free lane that has work. wake is when to look again
// if nothing happens.
func (s *Scheduler) look(tenure *storage.Tenure) (rounds []*round, wake time.Time, err error) {
	defer sqlerr.Recover(&err)
	if s.host.IsStandby() {
		return nil, time.Now(), nil // The end of a promotion is no commit.
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turns++
	databases := s.store.Databases()
	watches := make(map[catalog.ID]*watch, len(databases))
	earliest := time.Now().Add(maxSleep)
	for i := range databases {
		database := databases[(i+s.turns)%len(databases)]
		w := s.watches[database.ID]
		if w == nil {
			w = newWatch(database)
		}
		watches[database.ID] = w
		w.look(s.store, tenure, &s.lanes)
		if len(w.suspects) > 0 && w.nextTurn.Before(earliest) {
			earliest = w.nextTurn
		}
	}
	s.watches = watches
	return s.lanes.start(), earliest, nil
}

func (s *Scheduler) runLane(ctx context.Context, r *round, freed chan<- struct{}) {
	r.run(ctx, s.store, s.host)
	s.refreshes.Add(int64(r.refreshed))
	s.failures.Add(int64(len(r.failed)))
	s.mu.Lock()
	r.watch.settle(r)
	s.mu.Unlock()
	select {
	case <-time.After(min(time.Since(r.started)/restShare, maxRest)):
	case <-ctx.Done():
	}
	s.mu.Lock()
	s.lanes[r.lane] = nil
	s.mu.Unlock()
	select {
	case freed <- struct{}{}:
	default:
	}
}

// Ages returns the ages of a database's audiences in a snapshot, which was current at the timestamptz now.
func (s *Scheduler) Ages(database catalog.ID, snapshot *storage.Snapshot, now int64) *audience.Ages {
	return audience.NewAges(snapshot, now-s.store.Lag().Microseconds(), func(id catalog.ID) audience.Sighting {
		s.mu.Lock()
		defer s.mu.Unlock()
		if w := s.watches[database]; w != nil {
			return w.lastSighting(id)
		}
		return audience.Sighting{}
	})
}

// Stats describes the audiences that have a target_lag and are in service.
type Stats struct {
	// Late counts those that are further behind than their lag, and Failing those whose last refresh failed.
	Audiences, Late, Failing int
	WorstLag                 time.Duration
	// Refreshes and Failures count the automatic refreshes since the server started.
	Refreshes, Failures int64
}

// Stats looks at every audience.
func (s *Scheduler) Stats() Stats {
	stats := Stats{Refreshes: s.refreshes.Load(), Failures: s.failures.Load()}
	for _, database := range s.store.Databases() {
		now := sqltype.TimestampOf(time.Now())
		txn := s.store.Begin(database.ID)
		snapshot := txn.Snapshot()
		ages := s.Ages(database.ID, snapshot, now)
		for _, relation := range snapshot.Relations() {
			if !isScheduled(relation) {
				continue
			}
			lag := now - ages.Of(relation).AsOf
			stats.Audiences++
			stats.Late += int(sqltype.BoolInt(lag > relation.Audience.Lag))
			stats.Failing += int(sqltype.BoolInt(snapshot.RefreshFailure(relation.ID) != nil))
			stats.WorstLag = max(stats.WorstLag, micros(lag))
		}
		txn.Rollback()
	}
	return stats
}

func isScheduled(relation *catalog.Relation) bool {
	return relation != nil && relation.Audience != nil && relation.Audience.Lag > 0 && relation.Audience.Populated
}

func micros(count int64) time.Duration { return time.Duration(count) * time.Microsecond }
