package session

import (
	"context"
	"runtime"
	"slices"

	"pgvenn/internal/session/internal/advisory"
	"pgvenn/internal/session/internal/setting"
	"pgvenn/storage/catalog"
)

// functionView is the session as SQL functions see it, from any of a statement's workers.
type functionView struct{ st *statement }

func (v functionView) Database() string { return v.st.session.database.Name }
func (v functionView) ProcessID() int32 { return v.st.session.key.ProcessID }

func (v functionView) AdvisoryLocks() *advisory.Holder { return v.st.session.advisory }

func (v functionView) Version() string {
	return "PostgreSQL " + setting.ServerVersion + " (pgvenn) on " + runtime.GOARCH + "-" + runtime.GOOS + ", 64-bit"
}

func (v functionView) Schemas() []string {
	var schemas []string
	for _, name := range v.st.searchPath(v.st.session.settings.Values()) {
		if schema := v.st.catalog.Schema(name); schema != nil && v.st.mayUse(schema) && !slices.Contains(schemas, name) {
			schemas = append(schemas, name)
		}
	}
	return schemas
}

func (v functionView) Setting(name string) (string, error) { return v.st.session.settings.Get(name) }

func (v functionView) Set(name, value string, local bool) error {
	if v.st.RunAs != 0 {
		return denied("cannot change a setting while a materialized view is refreshed")
	}
	if isIdentity(name) {
		return v.st.session.setIdentity(v.st.actor.Access, name, []string{value}, local)
	}
	return v.st.session.settings.Set(name, value, local)
}

func (v functionView) SetShard(ctx context.Context, shard catalog.Shard) error {
	v.st.exclusive.Lock()
	defer v.st.exclusive.Unlock()
	return v.st.data.SetShard(ctx, shard)
}
