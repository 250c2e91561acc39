// Package promised holds tests to the listings of what Bobbin has offered, which may only grow.
package promised

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Check fails unless the file has exactly the lines that are offered.
func Check(t *testing.T, file string, offered []string) {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
	if gone := without(listed, offered); gone != "" {
		t.Errorf("%s promises these, so they must stay:\n%s", file, gone)
	}
	if added := without(offered, listed); added != "" {
		t.Errorf("add these to %s, once they are fit to stay for ever:\n%s", file, added)
	}
}

func without(lines, others []string) string {
	left := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
	slices.Sort(left)
	return strings.Join(slices.Compact(left), "\n")
}
