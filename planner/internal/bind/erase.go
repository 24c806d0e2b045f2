package bind

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

// eraseUser is the one function that writes to tables.
const eraseUser = "pgvenn.erase_user"

// prepareErasure locks what a statement that calls eraseUser may write to. The lock on an audience waits for a
// refresh, which might otherwise bring the user back.
func (b *binder) prepareErasure(statement plan.Statement) {
	_, isQuery := statement.(*plan.Query)
	b.refuse(!isQuery || b.effect != "", nowhere, eraseUser+" outside a plain SELECT")
	b.checkOwnsDatabase(b.database())
	b.effect = eraseUser
	var unjudged []string
	for _, relation := range b.session.Catalog.Relations() {
		if kind := relation.Kind(); kind != catalog.KindTable && kind != catalog.KindAudience {
			continue
		}
		if relation.UserKey != nil {
			b.lockTable(relation, plan.RowExclusive)
		}
		if doubt := doubtAbout(relation, *b.erased); doubt != "" {
			unjudged = append(unjudged, b.describe(relation)+" has "+doubt)
		}
	}
	if unjudged != nil {
		b.notices = append(b.notices, sqltype.Errorf(pgerrcode.SuccessfulCompletion, "relations that erasure cannot judge: %d", len(unjudged)).
			WithDetail("%s", strings.Join(unjudged[:min(len(unjudged), maxListedObjects)], "\n")).
			WithHint("Delete the user there yourself, or name the key with ALTER TABLE ... SET (user_key = ...)."))
	}
}

// doubtAbout says why a relation may still hold a user after an id of some type is erased, if it may.
func doubtAbout(relation *catalog.Relation, id sqltype.Type) string {
	holdsBitmaps := func(c catalog.Column) bool {
		return c.Type.Kind == sqltype.KindBitmap32 || c.Type.Kind == sqltype.KindBitmap64
	}
	class, _ := catalog.ClassOf(id)
	switch key := relation.UserKey; {
	case key != nil && key.Guessed:
		return "a guessed key"
	case key != nil && class != catalog.TextIDs && key.Space.Class != class:
		return "a key of type " + typeName(relation.Column(key.Column).Type)
	case slices.ContainsFunc(relation.Columns, holdsBitmaps):
		return "a bitmap column"
	}
	return ""
}
