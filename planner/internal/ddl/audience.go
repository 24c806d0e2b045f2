package ddl

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/catalog"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/planner/internal/bind"
	"pgvenn/planner/internal/resolve"
	"pgvenn/planner/internal/syntax"
)

// This file binds materialized views. The package audience makes their versions.

func (e *edit) createAudience(stmt *pg.CreateTableAsStmt) *plan.Define {
	q, definition := e.binder.StoreQuery(stmt.Query)
	if e.usesTemporary() {
		panic(resolve.Fail(pgerrcode.FeatureNotSupported, "materialized views must not use temporary tables or views"))
	}
	if e.binder.OrReplace() {
		if stmt.IfNotExists {
			panic(resolve.Fail(pgerrcode.SyntaxError, "OR REPLACE and IF NOT EXISTS cannot be used together"))
		}
		if old := e.session.Catalog.Relation(e.creationSchema(stmt.Into.Rel).ID, stmt.Into.Rel.Relname); old != nil {
			return e.replaceAudience(old, stmt.Into, q, definition)
		}
	}
	d := e.createNamed(stmt.Into.Rel, stmt.IfNotExists)
	if d == nil {
		return e.finish()
	}
	resolve.Refuse(e.isTemporary(&d.table), "a temporary materialized view")
	d.table.Audience = &catalog.Audience{Query: definition, Keep: catalog.DefaultVersions, Traced: true}
	if !stmt.Into.SkipData {
		q = e.binder.Runnable(q, definition)
	}
	d.shapeLike(q, stmt.Into, d.tableOptions(stmt.Into.Options))
	if stmt.Into.SkipData {
		e.guard.ForgetDenial()
		return e.finish()
	}
	d.addVersion(q)
	define := e.finish()
	define.CountTag = "SELECT"
	return define
}

// refresh binds REFRESH MATERIALIZED VIEW. CONCURRENTLY changes nothing, since readers never wait for a refresh.
func (e *edit) refresh(stmt *pg.RefreshMatViewStmt) *plan.Define {
	audience := e.names.ChangeableRelation(stmt.Relation, syntax.Nowhere)
	if audience.Kind() != catalog.KindAudience {
		panic(resolve.Fail(pgerrcode.FeatureNotSupported, `"%s" is not a materialized view`, audience.Name))
	}
	if stmt.Concurrent && stmt.SkipData {
		panic(resolve.Fail(pgerrcode.SyntaxError, "CONCURRENTLY and WITH NO DATA options cannot be used together"))
	}
	d := e.change(audience, plan.Exclusive)
	if stmt.SkipData {
		d.table.Audience.Populated = false
	} else {
		d.addVersion(e.binder.ExpandView(audience))
	}
	// A description that is put again would empty every cache of plans.
	if reflect.DeepEqual(d.table.Audience, audience.Audience) {
		e.drafts = nil
	}
	define := e.finish()
	e.effects.RunAs = e.guard.RightsTo(audience).Owner
	return define
}

// noteKeyCopies records which of an audience's columns its query copies from user keys, for erasure.
func (d *draft) noteKeyCopies(q *bind.Query) {
	audience := d.table.Audience
	for i, o := range d.edit.binder.Results(q) {
		if o.KeyOf == nil {
			continue
		}
		copied := catalog.KeyCopy{Column: d.table.Columns[i].ID, Source: o.KeyOf.ID, SourceColumn: o.KeyOf.UserKey.Column}
		if !slices.Contains(audience.KeyCopies, copied) {
			audience.KeyCopies = append(slices.Clip(audience.KeyCopies), copied)
		}
	}
}

// noteOrigins adds to the origins of earlier versions, which differ if a view or a function has been replaced since.
func (d *draft) noteOrigins(origins []catalog.Origin) {
	audience := d.table.Audience
	audience.Traced = true
	for _, origin := range origins {
		if !slices.ContainsFunc(audience.Origins, func(known catalog.Origin) bool { return reflect.DeepEqual(known, origin) }) {
			audience.Origins = append(slices.Clip(audience.Origins), origin)
		}
	}
}

// noteOtherReads records relations that an audience reads, though its query does not name them.
func (d *draft) noteOtherReads(reads ...catalog.ID) {
	audience := d.table.Audience
	audience.OtherReads = slices.Compact(slices.Sorted(slices.Values(slices.Concat(audience.OtherReads, reads))))
}

func (d *draft) addVersion(q *bind.Query) {
	d.noteOrigins(bind.Origins(d.edit.session.Catalog, q, d.table.Columns))
	// What a function reads is known only once it has been inlined, and may differ from one refresh to the next.
	if reads := d.edit.binder.FunctionReads(); reads != nil {
		d.noteOtherReads(reads...)
		d.noteKeyCopies(q)
	}
	d.table.Audience.Populated = true
	d.edit.last = append(d.edit.last, d.edit.binder.Refresh(&d.table, q))
}

func (d *draft) dropOldVersions() {
	d.edit.last = append(d.edit.last, plan.DropOldVersions{Audience: d.table.ID})
}

// audienceTables returns a draft of each table that belongs to the relation, if that is an audience.
func (d *draft) audienceTables() (tables []*draft) {
	if d.table.Audience == nil {
		return nil
	}
	for _, part := range d.edit.names.PartsOf(&d.table) {
		tables = append(tables, d.edit.changeUnowned(part, plan.AccessExclusive))
	}
	return tables
}

// rowsDraft returns a draft of the table with an audience's latest version.
func (d *draft) rowsDraft() *draft {
	return d.edit.changeUnowned(d.edit.session.Catalog.RelationByID(d.table.Audience.Rows), plan.AccessExclusive)
}

// lagNamed reads the option target_lag, in microseconds.
func lagNamed(value string) int64 {
	interval, err := sqltype.ParseText(sqltype.Interval, value, sqltype.DefaultStyle)
	if err != nil {
		panic(invalidLag(value))
	}
	lag, fits := interval.Span().Length()
	if !fits || lag <= 0 || lag > maxLagMicros {
		panic(invalidLag(value))
	}
	return lag
}

func invalidLag(value string) resolve.Failure {
	return resolve.Fail(pgerrcode.InvalidParameterValue, `invalid value for option "target_lag": %s`, value).
		Detail("It must be a positive interval of at most 100 years, such as '1 second'.")
}

func (d *draft) setKeep(value string) {
	keep, err := strconv.Atoi(value)
	if err != nil || keep < 1 || keep > maxVersions {
		panic(resolve.Fail(pgerrcode.InvalidParameterValue, `invalid value for option "keep_versions": %s`, value).
			Detail(`Valid values are between "1" and "%d".`, maxVersions))
	}
	d.table.Audience.Keep = keep
}
