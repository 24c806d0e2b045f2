// Package clients runs real PostgreSQL clients against pgvenn and against PostgreSQL, and compares what they print.
package clients
