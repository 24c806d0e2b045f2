package subscription

import (
	"context"
	"sync"
	"time"

	"pgvenn/internal/catalog"
	"pgvenn/storage"
)

// reviewInterval is how soon after a commit a worker starts or stops, when nobody has asked for a review.
const reviewInterval = 100 * time.Millisecond

// Manager runs the subscriptions of all databases. It is safe for concurrent use.
type Manager struct {
	store *storage.Store
	host  Host
	// wake asks for a review at once.
	wake chan struct{}

	mu      sync.Mutex
	workers map[catalog.ID]*worker
	// suspended counts the statements that are dropping each subscription.
	suspended map[catalog.ID]int
}

// NewManager returns a manager that does nothing until it is started.
func NewManager(store *storage.Store, host Host) *Manager {
	return &Manager{
		store: store, host: host, wake: make(chan struct{}, 1),
		workers: map[catalog.ID]*worker{}, suspended: map[catalog.ID]int{},
	}
}

// Start keeps a worker running for each enabled subscription, until stop is called. That waits for them all.
func (m *Manager) Start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { m.run(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

// Review has the manager look at the subscriptions at once, as after a promotion.
func (m *Manager) Review() { signal(m.wake) }

func (m *Manager) run(ctx context.Context) {
	for ctx.Err() == nil {
		tenure := m.store.Tenure()
		if !m.host.IsStandby() {
			m.review(ctx)
		}
		m.awaitReview(ctx, tenure)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for id := range m.workers {
		m.stopWorker(id)
	}
}

// awaitReview returns when a review is asked for, or else once a tenure has ended and reviewInterval has passed.
func (m *Manager) awaitReview(ctx context.Context, tenure *storage.Tenure) {
	select {
	case <-time.After(reviewInterval):
	case <-m.wake:
		return
	case <-ctx.Done():
	}
	select {
	case <-tenure.Ended():
	case <-m.wake:
	case <-ctx.Done():
	}
}

func (m *Manager) review(ctx context.Context) {
	m.mu.Lock()
	defer m.mu.Unlock()
	wanted := map[catalog.ID]bool{}
	m.eachSubscription(func(database *catalog.Database, _ *storage.Snapshot, object *catalog.Object) {
		if !object.Subscription.Enabled || m.suspended[object.ID] > 0 {
			return
		}
		wanted[object.ID] = true
		if w := m.workers[object.ID]; w == nil || w.subscription.Subscription != object.Subscription {
			m.stopWorker(object.ID)
			m.workers[object.ID] = startWorker(ctx, m.store, m.host, database.ID, object)
		}
	})
	for id := range m.workers {
		if !wanted[id] {
			m.stopWorker(id)
		}
	}
}

// eachSubscription visits the subscriptions of all databases, as of the latest commit.
func (m *Manager) eachSubscription(visit func(*catalog.Database, *storage.Snapshot, *catalog.Object)) {
	for _, database := range m.store.Databases() {
		txn := m.store.Begin(database.ID)
		snapshot := txn.Snapshot()
		for _, object := range snapshot.Objects(catalog.SubscriptionObject) {
			visit(database, snapshot, object)
		}
		txn.Rollback()
	}
}

// stopWorker waits for a subscription's worker to stop, if it has one. The caller holds m.mu.
func (m *Manager) stopWorker(id catalog.ID) {
	if w := m.workers[id]; w != nil {
		w.stop()
		delete(m.workers, id)
	}
}

// workerOf returns the worker that runs under a subscription's description, or nil.
func (m *Manager) workerOf(object *catalog.Object) *worker {
	m.mu.Lock()
	defer m.mu.Unlock()
	if w := m.workers[object.ID]; w != nil && w.subscription.Subscription == object.Subscription {
		return w
	}
	return nil
}

// suspend stops a subscription's worker until resume is called.
func (m *Manager) suspend(id catalog.ID) (resume func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.suspended[id]++
	m.stopWorker(id)
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.suspended[id]--
		if m.suspended[id] == 0 {
			delete(m.suspended, id)
			m.Review()
		}
	}
}

// signal gives a channel of capacity 1 a value, unless it has one.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// sleep returns early, with the cause, if ctx ends.
func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(duration):
		return nil
	}
}
