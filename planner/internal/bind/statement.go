package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/plan"
)

// statement binds any statement, and returns it with its command tag.
func (b *binder) statement(node *pg.Node) (plan.Statement, string) {
	if stmt := node.GetInsertStmt(); stmt != nil {
		if insert := b.foreignInsert(stmt); insert != nil {
			return insert, "INSERT"
		}
	}
	if b.isDefinition(node) {
		return b.newEdit().definition(node)
	}
	switch n := node.Node.(type) {
	case *pg.Node_SelectStmt:
		return b.selectStatement(n.SelectStmt), "SELECT"
	case *pg.Node_InsertStmt, *pg.Node_UpdateStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt:
		return b.writeStatement(node)
	case *pg.Node_LockStmt:
		return b.lockStatement(n.LockStmt), "LOCK TABLE"
	case *pg.Node_CopyStmt:
		return b.copy(n.CopyStmt), "COPY"
	case *pg.Node_ExplainStmt:
		return b.explain(n.ExplainStmt), "EXPLAIN"
	case *pg.Node_VariableSetStmt:
		return b.set(n.VariableSetStmt)
	case *pg.Node_VariableShowStmt:
		return show(n.VariableShowStmt), "SHOW"
	case *pg.Node_TransactionStmt:
		return b.transaction(n.TransactionStmt)
	case *pg.Node_UnlistenStmt: // pools send it, and there is no LISTEN to undo
		return &plan.Nothing{}, "UNLISTEN"
	case *pg.Node_DiscardStmt:
		return discard(n.DiscardStmt)
	case *pg.Node_PrepareStmt:
		return b.prepare(n.PrepareStmt), "PREPARE"
	case *pg.Node_ExecuteStmt:
		return b.execute(n.ExecuteStmt), "EXECUTE"
	case *pg.Node_DeallocateStmt:
		return &plan.Deallocate{Name: n.DeallocateStmt.Name}, tagOrAll("DEALLOCATE", n.DeallocateStmt.Name)
	case *pg.Node_DeclareCursorStmt:
		return b.declareCursor(n.DeclareCursorStmt), "DECLARE CURSOR"
	case *pg.Node_FetchStmt:
		return fetch(n.FetchStmt)
	case *pg.Node_ClosePortalStmt:
		return &plan.CloseCursor{Name: n.ClosePortalStmt.Portalname}, tagOrAll("CLOSE CURSOR", n.ClosePortalStmt.Portalname)
	case *pg.Node_VacuumStmt:
		return b.vacuum(n.VacuumStmt)
	case *pg.Node_CheckPointStmt:
		if !b.session.Actor.Superuser {
			panic(b.denied("must be superuser to do CHECKPOINT"))
		}
		return &plan.Checkpoint{}, "CHECKPOINT"
	case *pg.Node_CreateExtensionStmt:
		return b.createExtension(n.CreateExtensionStmt), "CREATE EXTENSION"
	case *pg.Node_CreateFdwStmt:
		stmt := n.CreateFdwStmt
		return b.declareFileServer("CREATE FOREIGN DATA WRAPPER", len(stmt.Options)+len(stmt.FuncOptions), stmt.Fdwname)
	case *pg.Node_CreateForeignServerStmt:
		stmt := n.CreateForeignServerStmt
		return b.declareFileServer("CREATE SERVER", len(stmt.Options), stmt.Servername, stmt.Fdwname)
	case *pg.Node_CreatedbStmt:
		return b.createDatabase(n.CreatedbStmt), "CREATE DATABASE"
	case *pg.Node_DropdbStmt:
		return b.dropDatabase(n.DropdbStmt), "DROP DATABASE"
	}
	return b.newEdit().definition(node)
}

func (b *binder) selectStatement(stmt *pg.SelectStmt) *plan.Query {
	return b.finishQuery(b.query(stmt, nil))
}

func tagOrAll(tag, name string) string {
	if name == "" {
		return tag + " ALL"
	}
	return tag
}
