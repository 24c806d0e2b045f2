package schedule

import (
	"maps"
	"time"

	"pgvenn/internal/audience"
	"pgvenn/internal/catalog"
	"pgvenn/internal/sqltype"
	"pgvenn/storage"
)

// watch is the state of one database's audiences. The scheduler's mutex guards it.
type watch struct {
	database *catalog.Database
	// position and catalog are as of the last look. What that saw was the latest at least until the end of tenure.
	position uint64
	catalog  storage.CatalogVersion
	tenure   *storage.Tenure

	entries  map[catalog.ID]*entry
	suspects map[catalog.ID]*entry
	inputs   map[inputKey]*input
	// overruns holds the audiences that have not been refreshed since a refresh of theirs was in the way, each with the
	// longest that such a round has run.
	overruns map[catalog.ID]time.Duration
	// nextTurn is no later than that of any suspect which is in no round.
	nextTurn time.Time
}

// entry is an audience with a lag.
type entry struct {
	relation *catalog.Relation
	// inputs lists what the entry is indexed by, while it is watched.
	inputs []inputKey
	// lastRefresh is the AsOf of the refresh after which it was last watched.
	lastRefresh int64
	// freshUntil is when a suspect was last known to be fresh, or zero.
	freshUntil time.Time
	turn       time.Time
	// retry is the last wait after a failure, or 0 after a success.
	retry   time.Duration
	inRound bool
}

// inputKey says what an input is the state of.
type inputKey struct {
	id   catalog.ID
	name catalog.Name
}

// input is a relation, an object or a name that some watched audiences are made from.
type input struct {
	state catalog.Input
	// isDefinition is set if only a change of the catalog can change the state.
	isDefinition bool
	readers      map[*entry]bool
}

func newWatch(database *catalog.Database) *watch {
	return &watch{
		database: database, entries: map[catalog.ID]*entry{}, suspects: map[catalog.ID]*entry{},
		inputs: map[inputKey]*input{}, overruns: map[catalog.ID]time.Duration{},
	}
}

// look brings the watch up to date, and plans rounds for the lanes that are free. The tenure was taken before.
func (w *watch) look(store *storage.Store, tenure *storage.Tenure, l *lanes) {
	now := time.Now()
	defer func() { w.tenure = tenure }()
	position := store.Position()
	if position == w.position && (len(w.suspects) == 0 || now.Before(w.nextTurn)) {
		return
	}
	txn := store.Begin(w.database.ID)
	defer txn.Rollback()
	snapshot := txn.Snapshot()
	if position != w.position {
		w.position = position
		w.noteCommits(snapshot)
	}
	if !now.Before(w.nextTurn) {
		w.plan(snapshot, now, l)
	}
}

func (w *watch) noteCommits(snapshot *storage.Snapshot) {
	catalogChanged := snapshot.CatalogVersion() != w.catalog
	if catalogChanged {
		w.catalog = snapshot.CatalogVersion()
		w.listAudiences(snapshot)
	}
	for _, in := range w.inputs {
		if catalogChanged && snapshot.HasChanged(in.state) || !in.isDefinition && snapshot.HasNewRows(in.state) {
			for reader := range in.readers {
				w.suspect(reader)
			}
		}
	}
}

func (w *watch) listAudiences(snapshot *storage.Snapshot) {
	maps.DeleteFunc(w.overruns, func(id catalog.ID, _ time.Duration) bool { return snapshot.RelationByID(id) == nil })
	for id, e := range w.entries {
		if !isScheduled(snapshot.RelationByID(id)) {
			w.unindex(e)
			delete(w.entries, id)
			delete(w.suspects, id)
		}
	}
	for _, relation := range snapshot.Relations() {
		e := w.entries[relation.ID]
		switch {
		case !isScheduled(relation):
		case e == nil:
			e = &entry{relation: relation}
			w.entries[relation.ID] = e
			w.suspect(e)
		case e.relation != relation:
			e.relation = relation
			e.turn = time.Time{} // The lag may be shorter now.
			w.suspect(e)
		}
	}
}

func (w *watch) suspect(e *entry) {
	if e.inputs != nil {
		e.freshUntil = w.tenure.Until()
	}
	w.unindex(e)
	w.suspects[e.relation.ID] = e
	w.expect(e.turn)
}

func (w *watch) expect(turn time.Time) {
	if turn.Before(w.nextTurn) {
		w.nextTurn = turn
	}
}

func (w *watch) unindex(e *entry) {
	for _, key := range e.inputs {
		in := w.inputs[key]
		delete(in.readers, e)
		if len(in.readers) == 0 {
			delete(w.inputs, key)
		}
	}
	e.inputs = nil
}

// clear makes a suspect a watched audience again. Its lineage is fresh in the snapshot.
func (w *watch) clear(snapshot *storage.Snapshot, e *entry, lineage []*catalog.Relation) {
	delete(w.suspects, e.relation.ID)
	e.retry = 0
	e.lastRefresh = snapshot.Freshness(e.relation.ID).AsOf
	for _, member := range lineage {
		delete(w.overruns, member.ID)
		w.index(snapshot, e, snapshot.Input(member.ID))
		for _, state := range snapshot.Freshness(member.ID).Inputs {
			w.index(snapshot, e, state)
		}
	}
}

func (w *watch) index(snapshot *storage.Snapshot, e *entry, state catalog.Input) {
	key := inputKey{state.ID, state.Sought}
	in := w.inputs[key]
	if in == nil {
		relation := snapshot.RelationByID(state.ID)
		in = &input{state: state, isDefinition: relation == nil || relation.View != nil, readers: map[*entry]bool{}}
		w.inputs[key] = in
	}
	if !in.readers[e] {
		in.readers[e] = true
		e.inputs = append(e.inputs, key)
	}
}

// lastSighting returns when an audience was last found fresh, if ever.
func (w *watch) lastSighting(id catalog.ID) audience.Sighting {
	switch e := w.entries[id]; {
	case e != nil && e.inputs != nil:
		return audience.Sighting{Refresh: e.lastRefresh, At: sqltype.TimestampOf(w.tenure.Until())}
	case e != nil && !e.freshUntil.IsZero():
		return audience.Sighting{Refresh: e.lastRefresh, At: sqltype.TimestampOf(e.freshUntil)}
	}
	return audience.Sighting{}
}
