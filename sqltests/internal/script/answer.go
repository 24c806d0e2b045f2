package script

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pgvenn/sqltests/internal/client"
)

// Ask runs the case's statement and returns the answer in the form that a script holds.
func (c *Case) Ask(ctx context.Context, conn *client.Conn) ([]string, error) {
	results, err := conn.Run(ctx, c.SQL, c.copyData)
	if err != nil {
		return nil, err
	}
	var answer []string
	for _, result := range results {
		answer = append(answer, c.render(result)...)
	}
	return answer, nil
}

func (c *Case) render(result client.Result) []string {
	switch {
	case result.Err != nil:
		return []string{fmt.Sprintf("ERROR %s: %s", result.Err.Code, strings.ReplaceAll(result.Err.Message, "\n", `\n`))}
	case result.Columns != nil:
		if c.Has(Approximate) {
			result.RoundFloats()
		}
		if !c.isOrdered() {
			result.SortRows()
		}
		return result.Table()
	case result.Copied != nil:
		lines := strings.Split(strings.TrimSuffix(string(result.Copied), "\n"), "\n")
		if !c.isOrdered() {
			slices.Sort(lines)
		}
		return append(lines, result.Tag)
	case strings.HasPrefix(strings.ToUpper(c.SQL), result.Tag):
		return nil // The tag only repeats the statement.
	}
	return []string{result.Tag}
}

var (
	quotedOrComment = regexp.MustCompile(`'[^']*'|"[^"]*"|--.*`)
	innermostGroup  = regexp.MustCompile(`\([^()]*\)`)
	copiedQuery     = regexp.MustCompile(`(?i)^\s*COPY\s*\(`)
	orderBy         = regexp.MustCompile(`(?i)\bORDER\s+BY\b`)
)

// isOrdered reports whether the order of rows is part of the answer.
func (c *Case) isOrdered() bool {
	if c.Has(Ordered) || c.Has(Unordered) {
		return c.Has(Ordered)
	}
	outermost := copiedQuery.ReplaceAllString(quotedOrComment.ReplaceAllString(c.SQL, " "), "")
	for innermostGroup.MatchString(outermost) {
		outermost = innermostGroup.ReplaceAllString(outermost, " ")
	}
	return orderBy.MatchString(outermost)
}

var errorCode = regexp.MustCompile(`^ERROR [0-9A-Z]{5}\b`)

// Accepts reports whether an answer is the expected one. Errors agree by SQLSTATE.
func (c *Case) Accepts(answer []string) bool {
	return slices.EqualFunc(c.Answer, answer, func(want, got string) bool {
		if code := errorCode.FindString(want); code != "" && !c.Has(ExactMessage) {
			return strings.HasPrefix(got, code)
		}
		return want == got
	})
}
