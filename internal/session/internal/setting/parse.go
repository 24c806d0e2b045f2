package setting

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqlerr"
	"pgvenn/internal/sqltype"
	"pgvenn/internal/sqltype/timetext"
)

// parser checks a setting's text, stores its meaning in v, and returns it as SHOW prints it.
type parser func(v *Values, name, text string) (string, error)

func invalidValue(name, text string) *sqlerr.Error {
	return sqlerr.Errorf(pgerrcode.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, name, text)
}

func unsupportedValue(name, text, supported string) *sqlerr.Error {
	return sqlerr.Unsupported(name+` "`+text+`"`).WithHint("pgvenn supports %s.", supported)
}

func anyText(_ *Values, _, text string) (string, error) { return text, nil }

// OnOff spells a boolean setting.
func OnOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func parseBool(name, text string) (bool, error) {
	value, err := sqltype.ParseText(sqltype.Bool, text, sqltype.DefaultStyle)
	if err != nil {
		return false, sqlerr.Errorf(pgerrcode.InvalidParameterValue, `parameter "%s" requires a Boolean value`, name)
	}
	return value.Bool(), nil
}

func boolean(store func(*Values, bool)) parser {
	return func(v *Values, name, text string) (string, error) {
		on, err := parseBool(name, text)
		store(v, on)
		return OnOff(on), err
	}
}

var anyBool = boolean(func(*Values, bool) {})

// oneOf reads an enum. One that has the choice "on" takes any spelling of a Boolean too.
func oneOf(choices ...string) parser {
	return func(_ *Values, name, text string) (string, error) {
		if choice := strings.ToLower(text); slices.Contains(choices, choice) {
			return choice, nil
		}
		if on, err := parseBool(name, text); err == nil && slices.Contains(choices, "on") {
			return OnOff(on), nil
		}
		return "", invalidValue(name, text).WithHint("Available values: %s.", strings.Join(choices, ", "))
	}
}

func parseReplicationRole(v *Values, name, text string) (string, error) {
	role, err := oneOf("origin", "replica", "local")(v, name, text)
	if role == "replica" && !v.ReplicaRole && !v.Identity.Superuser {
		return "", sqlerr.Errorf(pgerrcode.InsufficientPrivilege, `permission denied to set parameter "%s"`, name)
	}
	v.ReplicaRole = role == "replica"
	return role, err
}

func parseBitmapFormat(v *Values, name, text string) (string, error) {
	format, err := oneOf("array", "bytea")(v, name, text)
	v.Style.BitmapsAsArrays = format == "array"
	return format, err
}

func parseIntervalStyle(v *Values, name, text string) (string, error) {
	style, err := oneOf(timetext.IntervalStyleNames...)(v, name, text)
	if err == nil {
		v.Style.Intervals = timetext.IntervalStyle(slices.Index(timetext.IntervalStyleNames, style))
	}
	return style, err
}

// parseTracking refuses the value all, which would also count the statements within functions.
func parseTracking(v *Values, name, text string) (string, error) {
	level, err := oneOf("none", "top", "all")(v, name, text)
	if level == "all" {
		return "", unsupportedValue(name, text, `"none" and "top"`)
	}
	v.TrackStatements = level == "top"
	return level, err
}

func parseMessageLevel(v *Values, name, text string) (string, error) {
	if strings.EqualFold(text, "debug") {
		text = "debug2"
	}
	level, err := oneOf("debug5", "debug4", "debug3", "debug2", "debug1", "log", "notice", "warning", "error")(v, name, text)
	v.SendWarning = level != "error"
	v.SendNotice = v.SendWarning && level != "warning"
	return level, err
}

var notAlphanumeric = regexp.MustCompile(`[^a-z0-9]`)

// parseEncoding ignores punctuation, as PostgreSQL does: asyncpg sends 'utf-8' with its quotes.
func parseEncoding(_ *Values, name, text string) (string, error) {
	switch notAlphanumeric.ReplaceAllString(strings.ToLower(text), "") {
	case "utf8", "unicode":
		return "UTF8", nil
	case "sqlascii": // asks for no conversion
		return "SQL_ASCII", nil
	}
	return "", unsupportedValue(name, text, "UTF8")
}

func parseTimeZone(v *Values, name, text string) (string, error) {
	zone, err := sqltype.LoadZone(text)
	if err != nil {
		return "", invalidValue(name, text)
	}
	v.Style.Zone = zone
	return zone.String(), nil
}

func parseDateStyle(v *Values, name, text string) (string, error) {
	for word := range strings.SplitSeq(strings.ToLower(text), ",") {
		word = strings.TrimSpace(word)
		switch word {
		case "iso":
		case "mdy", "us", "noneuro", "noneuropean", "default":
			v.Style.DateOrder = timetext.MDY
		case "dmy", "euro", "european":
			v.Style.DateOrder = timetext.DMY
		case "ymd":
			v.Style.DateOrder = timetext.YMD
		case "sql", "postgres", "german":
			return "", unsupportedValue(name, text, `"ISO, MDY", "ISO, DMY" and "ISO, YMD"`)
		default:
			return "", invalidValue(name, text).WithDetail(`Unrecognized key word: "%s".`, word)
		}
	}
	return "ISO, " + v.Style.DateOrder.String(), nil
}

func parseSearchPath(v *Values, name, text string) (shown string, err error) {
	v.SearchPath, err = splitNames(name, text)
	return text, err
}

func parseUserKeys(v *Values, name, text string) (shown string, err error) {
	v.UserKeysSet = true
	v.UserKeys, err = splitNames(name, text)
	return text, err
}
