// Package sqltests tests pgvenn through its protocol, against real PostgreSQL. See README.md.
package sqltests
