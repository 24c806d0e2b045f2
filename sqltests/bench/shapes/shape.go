package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// shape is some data, which ClickHouse makes up, and questions about it.
type shape struct {
	name string
	// peerSetUp makes ClickHouse's tables, in memory: wide ones that are joined ahead of time, and bitmaps.
	peerSetUp []string
	tables    []table
	queries   []query
}

// table is one of pgvenn's tables. None has an index.
type table struct {
	name, columns string
	// rows is the query that takes its rows from ClickHouse.
	rows string
	// race is set if the load is timed.
	race *race
}

// race is how ClickHouse loads the same file.
type race struct {
	name       string
	statements func(csv string) []string
}

// query is one question in each of its forms.
type query struct {
	name string
	// joins is what pgvenn gets.
	joins string
	// bitmaps and scan are ClickHouse's forms. The first is empty where bitmaps cannot answer.
	bitmaps, scan string
}

// wideTable makes a table with a row for each user.
func wideTable(columns ...string) string {
	return fmt.Sprintf("CREATE TABLE wide ENGINE = Memory AS SELECT toUInt32(number) AS uid, %s FROM numbers(%d)",
		strings.Join(columns, ", "), *users)
}

// random is a number that looks random for each row, and is independent of those with another seed.
func random(seed int) string { return fmt.Sprintf("intHash64(number * 100 + %d)", seed) }

// even is a column with n values, from 0, that are all as frequent.
func even(name string, n, seed int) string {
	return fmt.Sprintf("to%s(%s %% %d) AS %s", narrowest(n), random(seed), n, name)
}

// zipf is a column with the values 1 to n, in which value v has about 1/v of the rows that the first has.
func zipf(name string, n, seed int) string {
	return fmt.Sprintf("to%s(floor(exp(log(%d) * (%s %% 1048576) / 1048576))) AS %s", narrowest(n+1), n+1, random(seed), name)
}

func narrowest(values int) string {
	switch {
	case values <= 1<<8:
		return "UInt8"
	case values <= 1<<16:
		return "UInt16"
	}
	return "UInt32"
}

// tagTable is a column of the wide table, for the users that pass a condition.
func tagTable(name, column, where string) table {
	return table{name: name, columns: "uid int, " + column + " int", rows: fmt.Sprintf("SELECT uid, %s FROM wide WHERE %s", column, where)}
}

// bitmapTable makes a table, named for a column, with the bitmap of each of its values.
func bitmapTable(column, from string) string {
	return fmt.Sprintf("CREATE TABLE by_%s ENGINE = Memory AS SELECT %[1]s, groupBitmapState(uid) AS users FROM %s GROUP BY 1", column, from)
}

// bitmapOf is the users with a value in a column.
func bitmapOf(column, value string) string {
	return fmt.Sprintf("(SELECT users FROM by_%s WHERE %[1]s = %s)", column, value)
}

var placeholder = regexp.MustCompile(`\{\d+\.\.\d+\}`)

// instance fills in a form for one round. {a..b} stands for the numbers from a to b in turn.
func instance(form string, round int) string {
	return placeholder.ReplaceAllStringFunc(form, func(match string) string {
		var first, last int
		_, _ = fmt.Sscanf(match, "{%d..%d}", &first, &last) // the pattern admits nothing else
		return strconv.Itoa(first + round%(last-first+1))
	})
}
