package storage

import (
	"pgvenn/storage/catalog"
	"pgvenn/storage/internal/codec"
)

func roleFlags(r *catalog.Role) []*bool {
	return []*bool{&r.Superuser, &r.Inherit, &r.CreateRole, &r.CreateDB, &r.Login, &r.Replication, &r.BypassRLS}
}

func (c putRole) encode(w *codec.Writer) {
	role := c.role
	writeTagged(w, tagPutRole, role.ID)
	w.Text(role.Name)
	for _, flag := range roleFlags(role) {
		w.Bool(*flag)
	}
	w.Int(int64(role.MaxSessions))
	w.Text(role.Verifier)
	if w.Bool(role.ValidUntil != nil); role.ValidUntil != nil {
		w.Int(*role.ValidUntil)
	}
	codec.WriteList(w, role.MemberOf, func(m catalog.Membership) {
		w.Uint(uint64(m.Role))
		w.Uint(uint64(m.Grantor))
		w.Bool(m.Admin)
	})
	codec.WriteList(w, role.Settings, w.Text)
}

func readRole(r *codec.Reader) *catalog.Role {
	role := &catalog.Role{ID: readID(r), Name: r.Text()}
	for _, flag := range roleFlags(role) {
		*flag = r.Bool()
	}
	role.MaxSessions, role.Verifier = int(r.Int()), r.Text()
	if r.Bool() {
		role.ValidUntil = new(r.Int())
	}
	role.MemberOf = codec.ReadList(r, func() catalog.Membership {
		return catalog.Membership{Role: readID(r), Grantor: readID(r), Admin: r.Bool()}
	})
	role.Settings = codec.ReadList(r, r.Text)
	return role
}

func (c dropRole) encode(w *codec.Writer) { writeTagged(w, tagDropRole, c.id) }

func (c putRights) encode(w *codec.Writer) {
	writeTagged(w, tagPutRights, c.object)
	writeGrants(w, c.rights)
	codec.WriteList(w, c.rights.Defaults, func(entry *catalog.Rights) { writeGrants(w, entry) })
}

func writeGrants(w *codec.Writer, rights *catalog.Rights) {
	w.Uint(uint64(rights.Class))
	w.Uint(uint64(rights.Owner))
	codec.WriteList(w, rights.Grants, func(g catalog.Grant) {
		w.Uint(uint64(g.Grantee))
		w.Uint(uint64(g.Grantor))
		w.Uint(uint64(g.Privileges))
		w.Uint(uint64(g.Grantable))
	})
}

func readRights(r *codec.Reader) *catalog.Rights {
	rights := readGrants(r)
	rights.Defaults = codec.ReadList(r, func() *catalog.Rights { return readGrants(r) })
	return rights
}

func readGrants(r *codec.Reader) *catalog.Rights {
	return &catalog.Rights{Class: catalog.Class(r.Uint()), Owner: readID(r), Grants: codec.ReadList(r, func() catalog.Grant {
		return catalog.Grant{
			Grantee: readID(r), Grantor: readID(r), Privileges: catalog.Privilege(r.Uint()), Grantable: catalog.Privilege(r.Uint()),
		}
	})}
}
