package manual

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// example is a block of SQL or shell commands in a page.
type example struct {
	line           int
	language, code string
	// output is nil if the page shows none.
	output *string
}

var (
	fence = regexp.MustCompile("(?ms)^ *```(.*?)\n(.*?)^ *```$")
	// notRun starts a block that cannot run in a test. It has to give the reason.
	notRun      = regexp.MustCompile(`^(#|--) Not run by the tests: \S`)
	onWarehouse = regexp.MustCompile(`^-- On the warehouse\b`)
)

func examplesOf(page string) (examples []example) {
	for _, at := range fence.FindAllStringSubmatchIndex(page, -1) {
		switch language, text := page[at[2]:at[3]], page[at[4]:at[5]]; language {
		case "sql", "sh":
			examples = append(examples, example{line: strings.Count(page[:at[0]], "\n") + 1, language: language, code: text})
		case "output":
			examples[len(examples)-1].output = &text
		}
	}
	return slices.DeleteFunc(examples, func(e example) bool { return notRun.MatchString(e.code) })
}

// shownLines drops the blanks that an editor or a page would lose.
func shownLines(output string) (lines []string) {
	for line := range strings.Lines(strings.Trim(output, "\n")) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return lines
}

func TestExamplesOf(t *testing.T) {
	got := examplesOf(strings.ReplaceAll(`'''sql
SELECT 1;
'''
It prints:
'''output
1
'''
'''text
SUBMIT JOB
'''
'''sh
# Not run by the tests: it takes a day.
sleep 86400
'''
'''sh
# Not run by the tests:
true
'''
`, "'''", "```"))
	if len(got) != 2 || got[0].code != "SELECT 1;\n" || *got[0].output != "1\n" || got[1].line != 15 || got[1].output != nil {
		t.Errorf("got %+v", got)
	}
}
