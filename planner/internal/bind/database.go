package bind

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/plan"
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

func (b *binder) createSchema(stmt *pg.CreateSchemaStmt) plan.Statement {
	b.refuse(stmt.Authrole != nil, stmt.Authrole.GetLocation(), "CREATE SCHEMA ... AUTHORIZATION")
	b.refuse(len(stmt.SchemaElts) > 0, nowhere, "CREATE SCHEMA with objects")
	name := stmt.Schemaname
	if strings.HasPrefix(name, "pg_") {
		panic(b.fail(nowhere, pgerrcode.ReservedName, `unacceptable schema name "%s"`, name).
			detail(`The prefix "pg_" is reserved for system schemas.`))
	}
	if b.session.Catalog.Schema(name) != nil {
		b.skip(stmt.IfNotExists, b.fail(nowhere, pgerrcode.DuplicateSchema, `schema "%s" already exists`, name))
		return &plan.Nothing{}
	}
	return &plan.CreateSchema{Name: name}
}
