package session

import (
	"sync"

	"pgvenn/storage/catalog"
)

// refreshLog keeps the error of each audience's last refresh. It is outside the catalog, since the transaction
// that has the error rolls back.
type refreshLog struct {
	mu       sync.Mutex
	failures map[catalog.ID]refreshFailure
}

// refreshFailure stands until there is a version after the one that it left in service.
type refreshFailure struct {
	version int
	message string
}

func (l *refreshLog) failed(audience *catalog.Relation, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failures == nil {
		l.failures = map[catalog.ID]refreshFailure{}
	}
	l.failures[audience.ID] = refreshFailure{audience.Audience.Latest().Number, err.Error()}
}

func (v functionView) RefreshError(audience *catalog.Relation) string {
	l := &v.st.session.engine.refreshes
	l.mu.Lock()
	defer l.mu.Unlock()
	if failure := l.failures[audience.ID]; failure.version >= audience.Audience.Latest().Number {
		return failure.message
	}
	return ""
}
