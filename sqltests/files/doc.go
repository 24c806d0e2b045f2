// Package files tests the ways in and out through files: in folders and on a real S3 server, and with the
// Parquet of real DuckDB and ClickHouse.
package files
