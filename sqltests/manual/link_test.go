package manual

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	localLink   = regexp.MustCompile(`\]\(([^)#:\s]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func proseOf(page string) (string, error) {
	text, err := os.ReadFile(page)
	return fence.ReplaceAllString(string(text), ""), err
}

func anchorsOf(prose string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(prose, -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		prose, err := proseOf(page)
		must(t, err)
		for _, link := range localLink.FindAllStringSubmatch(prose, -1) {
			target, err := proseOf(filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page))))
			if err != nil || link[2] != "" && !slices.Contains(anchorsOf(target), link[2]) {
				t.Errorf("%s: the link %s leads nowhere", filepath.Base(page), link[0][1:])
			}
		}
	}
}
