package files

import "testing"

// As in PostgreSQL, only a role that may read a table is shown its failing row.
func TestFailingRowsAreShownOnlyToReaders(t *testing.T) {
	l := inFolder(t)
	l.ask(`CREATE TABLE t (n int NOT NULL, secret int DEFAULT 4711);
		CREATE FOREIGN TABLE f (n int NOT NULL, secret int) SERVER files OPTIONS (url '$/f/', format 'csv');
		COPY (SELECT NULL) TO '$/null.txt';
		CREATE USER ann; GRANT INSERT, TRUNCATE ON t, f TO ann; GRANT USAGE ON FOREIGN SERVER files TO ann`)
	ann := l.session("ann")
	for _, sql := range []string{
		"INSERT INTO t VALUES (NULL)", "INSERT OVERWRITE t VALUES (NULL)", "COPY t (n) FROM '$/null.txt'",
		"INSERT INTO f VALUES (NULL, 4711)", "INSERT OVERWRITE f VALUES (NULL, 4711)",
	} {
		l.expectError(sql, "23502", "Failing row contains (null, 4711).")
		if err := ann.last(sql).Err; err == nil || err.Code != "23502" || err.Detail != "" {
			t.Errorf("%s: got %+v", sql, err)
		}
	}
}
