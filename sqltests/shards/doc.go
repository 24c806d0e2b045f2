// Package shards tests pgvenn servers behind a real PostgreSQL coordinator, and behind Trino.
package shards
