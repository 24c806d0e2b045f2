package setting

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/catalog"
	"pgvenn/internal/kernel"
	"pgvenn/internal/sqlerr"
)

// ServerVersion is the version of PostgreSQL whose answers pgvenn gives.
const ServerVersion = "15.0"

const (
	userKeyName = "pgvenn.user_key"
	seedName    = "seed"
)

// record describes one setting. One with neither parse nor mode cannot be changed.
type record struct {
	name, initial, doc string
	parse              parser
	mode               modeParser
	list               listKind
	// reported settings are sent to the client whenever they change.
	reported bool
	traits
}

// listKind says how SET joins several values.
type listKind uint8

const (
	noList listKind = iota
	wordList
	nameList
)

var records = withPostgres(slices.Concat(activeRecords, fixedRecords))

// activeRecords are the settings that the server acts on.
var activeRecords = []record{
	{name: "pgvenn.bitmap_rewrite", initial: "on", doc: "Runs joins on the user key as bitmap plans.",
		parse: boolean(func(v *Values, on bool) { v.BitmapRewrite = on })},
	{name: userKeyName, initial: strings.Join(catalog.DefaultUserKeys, ", "), doc: "Names the columns that become a new table's user key.",
		parse: parseUserKeys, list: wordList},
	{name: "pgvenn.now", doc: "Is the value of now() that a coordinator gives all its shards.", parse: parseNow},
	{name: "check_function_bodies", initial: "on", doc: "Has CREATE FUNCTION look up the names in a body that is a string.",
		parse: boolean(func(v *Values, on bool) { v.ChecksBodies = on })},
	{name: "search_path", initial: `"$user", public`, doc: "Lists the schemas in which names are looked up.",
		parse: parseSearchPath, list: nameList},
	{name: "TimeZone", initial: "UTC", doc: "Is the zone in which timestamps are read and printed.",
		parse: parseTimeZone, reported: true},
	{name: "DateStyle", initial: "ISO, MDY", doc: "Says whether the day, the month or the year comes first in a date.",
		parse: parseDateStyle, list: wordList, reported: true},
	{name: "IntervalStyle", initial: "postgres", doc: "Says how intervals are printed.", parse: parseIntervalStyle, reported: true},
	{name: seedName, initial: "unavailable", doc: "Seeds random().", parse: func(*Values, string, string) (string, error) { return "unavailable", nil }},
	{name: "pg_stat_statements.track", initial: "top", doc: "Says whether the session's statements are counted.", parse: parseTracking},
	{name: "pg_stat_statements.track_utility", initial: "on", doc: "Also counts statements other than queries and writes.",
		parse: boolean(func(v *Values, on bool) { v.TrackUtility = on })},
	{name: "extra_float_digits", initial: "1", doc: "Prints floats exactly if above zero, and rounded otherwise.",
		parse: integer(-15, 3, func(v *Values, n int) { v.Style.ExtraFloatDigits = n })},
	{name: "roaringbitmap.output_format", initial: "bytea", doc: "Prints bitmaps as their bytes, or as arrays.",
		parse: parseBitmapFormat},
	{name: "statement_timeout", initial: "0", doc: "Cancels a statement that takes longer.",
		parse: duration(func(v *Values, d time.Duration) { v.StatementTimeout = d })},
	{name: "lock_timeout", initial: "0", doc: "Cancels a statement that waits longer for a lock.",
		parse: duration(func(v *Values, d time.Duration) { v.LockTimeout = d })},
	{name: "idle_session_timeout", initial: "0", doc: "Ends a session that idles longer outside a transaction.",
		parse: duration(func(v *Values, d time.Duration) { v.IdleTimeout = d })},
	{name: "idle_in_transaction_session_timeout", initial: "0", doc: "Ends a session that idles longer in a transaction.",
		parse: duration(func(v *Values, d time.Duration) { v.IdleInTransactionTimeout = d })},
	{name: "pgvenn.operator_memory", initial: "0", doc: "Makes a sort, join or other operator spill past so much memory, unless it is 0.",
		parse: kilobytes(0, func(v *Values, bytes int64) { v.OperatorBytes = bytes })},
	{name: "temp_file_limit", initial: "-1", doc: "Bounds the session's scratch files, unless it is -1.",
		parse: kilobytes(-1, func(v *Values, bytes int64) { v.TempFileBytes = bytes })},
	{name: "client_min_messages", initial: "notice", doc: "Is the least severe message that the client gets.",
		parse: parseMessageLevel},
	{name: "session_replication_role", initial: "origin", doc: "Turns foreign keys off, if it is replica.", parse: parseReplicationRole},
	{name: "client_encoding", initial: "UTF8", doc: "Is the client's character set.", parse: parseEncoding, reported: true},
	{name: "application_name", doc: "Names the client program.", parse: anyText, reported: true},
	{name: IsolationName, initial: "read committed", doc: "Is this transaction's isolation level.", mode: parseIsolation},
	{name: ReadOnlyName, initial: "off", doc: "Refuses writes in this transaction.", mode: parseReadOnly},
	{name: "default_" + IsolationName, initial: "read committed", doc: "Is the isolation level of new transactions.",
		parse: defaultMode(parseIsolation)},
	{name: "default_" + ReadOnlyName, initial: "off", doc: "Refuses writes in new transactions.",
		parse: defaultMode(parseReadOnly), reported: true},
	{name: DeferrableName, initial: "off", doc: "Has no effect without SERIALIZABLE.", mode: parseDeferrable},
	{name: "default_" + DeferrableName, initial: "off", doc: "Has no effect without SERIALIZABLE.", parse: defaultMode(parseDeferrable)},
}

const (
	factDoc     = "Is a fact about the server."
	oneValueDoc = "Has one supported value."
	serverDoc   = "Is a setting of PostgreSQL's server, shown for the tools that read it."
	inertDoc    = "Is accepted, and changes nothing."
)

// fixedRecords are facts about the server, and settings of which only one value is supported because any other would
// change answers.
var fixedRecords = []record{
	{name: "pgvenn.kernel", initial: kernel.Level(), doc: "Names the vector instructions in use."},
	{name: "server_version", initial: ServerVersion, doc: factDoc, reported: true},
	{name: "server_version_num", initial: "150000", doc: factDoc},
	{name: "server_encoding", initial: "UTF8", doc: factDoc, reported: true},
	{name: "integer_datetimes", initial: "on", doc: factDoc, reported: true},
	{name: superuserName, doc: "Says whether the current role is a superuser.", reported: true},
	{name: AuthorizationName, doc: "Is the session's user.", reported: true},
	{name: RoleName, doc: "Is the role that SET ROLE chose."},
	{name: standbyName, initial: "off", doc: "Says whether the server is a replica."},
	{name: "lc_collate", initial: "C", doc: factDoc},
	{name: "lc_ctype", initial: "C", doc: factDoc},
	{name: "max_identifier_length", initial: "63", doc: factDoc},
	{name: "max_index_keys", initial: "32", doc: factDoc},
	oneValue("standard_conforming_strings", "on", anyBool).report(),
	oneValue("default_with_oids", "off", anyBool),
	oneValue("ssl_renegotiation_limit", "0", integer(0, 0, func(*Values, int) {})),
	// The dumps of PostgreSQL 17 and later begin by turning this off.
	oneValue("transaction_timeout", "0", duration(func(*Values, time.Duration) {})),
}

func oneValue(name, value string, parse parser) record {
	return record{name: name, initial: value, doc: oneValueDoc, parse: func(v *Values, name, text string) (string, error) {
		shown, err := parse(v, name, text)
		if err == nil && shown != value {
			return "", unsupportedValue(name, text, `"`+value+`"`)
		}
		return shown, err
	}}
}

func (r record) report() record {
	r.reported = true
	return r
}

var recordsByKey = func() map[string]*record {
	byKey := make(map[string]*record, len(records))
	for i := range records {
		byKey[strings.ToLower(records[i].name)] = &records[i]
	}
	return byKey
}()

var defaults = sync.OnceValue(func() *Values {
	v := &Values{texts: map[string]string{}, sources: map[string]Source{}}
	for _, r := range records {
		if r.parse == nil {
			continue
		}
		if _, err := r.parse(v, r.name, r.initial); err != nil {
			panic(err)
		}
	}
	v.UserKeysSet = false
	return v
})

// lookupWritable finds a setting's record, and makes one up for a custom name.
func lookupWritable(name string) (*record, error) {
	key := strings.ToLower(name)
	r := recordsByKey[key]
	switch {
	case r != nil && r.parse == nil && r.mode == nil:
		return nil, r.cannotChange()
	case r != nil:
		return r, nil
	case !strings.Contains(key, "."):
		return nil, unrecognized(name)
	case strings.HasPrefix(key, "pgvenn."):
		return nil, invalidName(name).WithDetail(`"pgvenn" is a reserved prefix.`)
	case !customName.MatchString(key):
		return nil, invalidName(name).
			WithDetail("Custom parameter names must be two or more simple identifiers separated by dots.")
	}
	return &record{name: name, parse: anyText}, nil
}

// lookupForSession is lookupWritable for a session that has started.
func lookupForSession(name string) (*record, error) {
	r, err := lookupWritable(name)
	if err == nil && r.isOfStartup() {
		return nil, r.cannotChange()
	}
	return r, err
}

func invalidName(name string) *sqlerr.Error {
	return sqlerr.Errorf(pgerrcode.InvalidName, `invalid configuration parameter name "%s"`, name)
}

// CanonicalName returns a setting's name as SHOW heads its column.
func CanonicalName(name string) string {
	if r := recordsByKey[strings.ToLower(name)]; r != nil {
		return r.name
	}
	return name
}
