package bind

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/plan"
	"pgvenn/storage/catalog"
)

// This file binds the statements that make databases and schemas.

// databaseOptions lists the values of each option that describe every pgvenn database, in lower case.
var databaseOptions = map[string][]string{
	"template":          {"template0", "template1"},
	"encoding":          utf8Names,
	"locale":            cLocales,
	"lc_collate":        cLocales,
	"lc_ctype":          cLocales,
	"locale_provider":   {"libc"},
	"tablespace":        {"pg_default"},
	"strategy":          {"wal_log", "file_copy"},
	"allow_connections": {"true", "on", "1"},
	"is_template":       {"false", "off", "0"},
	"connection_limit":  {"-1"},
	"owner":             {"postgres"},
	"icu_locale":        nil,
	"collation_version": nil,
	"oid":               nil,
}

var (
	utf8Names = []string{"utf8", "utf-8", "unicode", "6"}
	cLocales  = []string{"c", "posix", "c.utf-8", "c.utf8"}
)

func (b *binder) createDatabase(stmt *pg.CreatedbStmt) *plan.CreateDatabase {
	for _, option := range b.distinctOptions(stmt.Options) {
		values, known := databaseOptions[option.Defname]
		if !known {
			panic(b.fail(option.Location, pgerrcode.SyntaxError, `option "%s" not recognized`, option.Defname))
		}
		if option.Arg != nil {
			value := b.optionText(option)
			b.refuse(!slices.Contains(values, strings.ToLower(value)), option.Location,
				"CREATE DATABASE with "+strings.ToUpper(option.Defname)+" "+value)
		}
	}
	return &plan.CreateDatabase{Name: stmt.Dbname}
}

func dropDatabase(stmt *pg.DropdbStmt) *plan.DropDatabase {
	return &plan.DropDatabase{Name: stmt.Dbname, IfExists: stmt.MissingOk, Force: len(stmt.Options) > 0}
}

func (e *edit) createSchema(stmt *pg.CreateSchemaStmt) *plan.Define {
	e.refuse(stmt.Authrole != nil, stmt.Authrole.GetLocation(), "CREATE SCHEMA ... AUTHORIZATION")
	e.refuse(len(stmt.SchemaElts) > 0, nowhere, "CREATE SCHEMA with objects")
	if e.checkNewSchema(stmt.Schemaname, stmt.IfNotExists) {
		e.first = append(e.first, plan.PutSchema{Schema: catalog.Schema{ID: e.session.NewID(), Name: stmt.Schemaname}})
	}
	return e.finish()
}

// checkNewSchema reports whether a name is free. Only IF NOT EXISTS excuses one that is not.
func (b *binder) checkNewSchema(name string, ifNotExists bool) bool {
	if strings.HasPrefix(name, "pg_") {
		panic(b.fail(nowhere, pgerrcode.ReservedName, `unacceptable schema name "%s"`, name).
			detail(`The prefix "pg_" is reserved for system schemas.`))
	}
	taken := b.session.Catalog.Schema(name) != nil
	if taken {
		b.skip(ifNotExists, b.fail(nowhere, pgerrcode.DuplicateSchema, `schema "%s" already exists`, name))
	}
	return !taken
}

// ownSchema returns a schema that a statement may change.
func (b *binder) ownSchema(name string) *catalog.Schema {
	schema := b.schema(name, nowhere)
	if schema.ID.IsSystem() || schema.IsTemporary() {
		panic(b.fail(nowhere, pgerrcode.InsufficientPrivilege, `permission denied: "%s" is a system schema`, name))
	}
	return schema
}
