// Package audience refreshes audiences, keeps their versions, and erases a person from a database.
// It works on a storage transaction that it is handed, and knows nothing of sessions. Package schedule decides when to
// refresh, and package feed reads the changes.
//
// # Versions
//
// An audience is a materialized view. Its rows are in a table of their own, which a refresh edits to match the query's
// result (refresh.go). What it takes to undo that edit is the previous version, and goes to two more tables (version.go).
// All that happens in the caller's transaction. So it is as atomic as any commit, and readers keep the version that their
// snapshot has. The list of versions lies beside the catalog, and the tables of dropped versions are used again, so a
// refresh changes no description. Its error is committed apart from it (failure.go).
//
// A refresh also records the state of each table, view and function that it has read. Comparing that with a later snapshot
// tells whether the audience is stale (age.go).
//
// # Erasure
//
// pgvenn.erase_user(id) removes the person everywhere, or fails and removes nothing. It works in three steps.
//
//  1. Judge each column whose type can hold the id (verdict.go). The column identifies people, identifies something
//     else, or is undecided.
//  2. Remove the id from the columns that identify people (remove.go): delete the row, or take it out of a bitmap.
//  3. Look for the id in the undecided columns. If one holds it, fail with the statements that would settle the
//     question (refusal.go). The failure rolls step 2 back. Fail too if an audience has copied something of people
//     that is not proven to go with their ids (copies.go), or to be other people's as well (tags.go, recheck.go,
//     picks.go, secondhand.go).
//
// For example, with people (uid), orders (order_id PRIMARY KEY, uid) and products (id PRIMARY KEY), the call
// erase_user(42) deletes from people and orders by uid. It then fails if there is a product 42, until somebody says
// ALTER TABLE products SET (entity = 'product').
//
// # Other transactions
//
// The invariant is that no transaction which ran beside an erasure can leave the person behind. Nobody waits for
// that while statements run. It is enforced when transactions commit (transaction.go):
//
//	eraser:  erase_user(42) ------------------ commit
//	writer A:     copies 42 -- commit                    the eraser's commit erases A's rows too
//	writer B:     copies 42 ------------------------- commit fails with 40001
//
// An eraser's commit holds off all other commits that write rows, so each writer is of one kind or the other.
package audience
