package architecture

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	tableOfMessages = regexp.MustCompile(`(?m)^\| The message has \|.*\n(?:\|.*\n)+`)
	firstCell       = regexp.MustCompile("(?m)^\\| `(.*?)` \\|")
)

func TestEachMessageToSearchForIsInTheSource(t *testing.T) {
	var source strings.Builder
	for _, folder := range []string{"adapters", "cmd", "domain"} {
		err := filepath.WalkDir(top+folder, func(file string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go") {
				source.WriteString(readText(t, file))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	var tables []string
	guides, _ := filepath.Glob(top + "docs/guides/*.md")
	for _, guide := range guides {
		tables = append(tables, tableOfMessages.FindAllString(readText(t, guide), -1)...)
	}
	cells := firstCell.FindAllStringSubmatch(strings.Join(tables, ""), -1)
	if len(cells) == 0 {
		t.Fatal("no guide has a message")
	}
	for _, cell := range cells {
		for message := range strings.SplitSeq(cell[1], "`, `") {
			if !strings.Contains(source.String(), message) {
				t.Errorf("nothing says %q", message)
			}
		}
	}
}
