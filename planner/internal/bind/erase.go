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
	b.allowEffect(statement, eraseUser)
	var unjudged []string
	for _, relation := range b.session.Catalog.Relations() {
		if kind := relation.Kind(); kind != catalog.KindTable && kind != catalog.KindAudience {
			continue
		}
		if relation.UserKey != nil {
			b.lockTable(relation, plan.RowExclusive)
		}
		if doubts := doubtsAbout(relation, *b.erased); doubts != nil {
			unjudged = append(unjudged, b.describe(relation)+" has "+strings.Join(doubts, " and "))
		}
	}
	if unjudged != nil {
		b.notices = append(b.notices, sqltype.Errorf(pgerrcode.SuccessfulCompletion, "relations that erasure cannot judge: %d", len(unjudged)).
			WithDetail("%s", strings.Join(unjudged[:min(len(unjudged), maxListedObjects)], "\n")).
			WithHint("Delete the user there yourself, or name the key with ALTER TABLE ... SET (user_key = ...)."))
	}
}

// allowEffect lets the database's owner call one function that changes the database, in a plain SELECT.
func (b *binder) allowEffect(statement plan.Statement, function string) {
	_, isQuery := statement.(*plan.Query)
	b.refuse(!isQuery || b.effect != "", nowhere, function+" outside a plain SELECT")
	b.checkOwnsDatabase(b.database())
	b.effect = function
}

// doubtsAbout says why a relation may still hold a user after an id of some type is erased, if it may.
func doubtsAbout(relation *catalog.Relation, id sqltype.Type) (doubts []string) {
	class, _ := catalog.ClassOf(id)
	switch key := relation.UserKey; {
	case key == nil && relation.Audience != nil:
		doubts = append(doubts, "no user key")
	case key == nil:
	case key.Guessed:
		doubts = append(doubts, "a guessed key")
	case class != catalog.TextIDs && key.Space.Class != class:
		doubts = append(doubts, "a key of type "+typeName(relation.Column(key.Column).Type))
	}
	if slices.ContainsFunc(relation.Columns, func(c catalog.Column) bool { return c.Type.Elem().IsBitmap() }) {
		doubts = append(doubts, "a bitmap column")
	}
	return doubts
}
