package keys

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "write the tables of docs/reference/settings.md again")

func TestNoKeyIsListedTwiceOrUnderTwoPatterns(t *testing.T) {
	for i, a := range all() {
		for j, b := range all() {
			patterns := strings.Contains(a.Name, "*") && strings.Contains(b.Name, "*")
			if i != j && (a.Name == b.Name || patterns && Matches(a.Name, b.Name)) {
				t.Errorf("%s covers %s", a.Name, b.Name)
			}
		}
	}
}

func TestASettingIsDeclaredOnceWithOneSentence(t *testing.T) {
	seen := map[string]bool{}
	for _, topic := range topics {
		for _, d := range topic.declared {
			if seen[d.Name] {
				t.Errorf("%s is declared twice", d.Name)
			}
			seen[d.Name] = true
			if !strings.HasSuffix(d.means, ".") || strings.Contains(d.means, ". ") || strings.Contains(d.means, "|") {
				t.Errorf("%s needs one sentence that fits a table's cell, not %q", d.Name, d.means)
			}
		}
	}
}

func TestAMisspeltKeyIsTracedToTheOneMeant(t *testing.T) {
	speller := NewSpeller([]string{"yarn.resourcemanager.hostname", "hadoop.security.authentication",
		"yarn.resourcemanager.hostname.rm1", "yarn.log-aggregation.TFile.remote-app-log-dir"})
	for name, want := range map[string]string{
		Prefix + "local-dir":              Prefix + "local-dirs",
		Prefix + "resource.memory_MB":     Prefix + "resource.memory-mb",
		Prefix + "use-pool-user":          Prefix + "linux-container-executor.secure-mode.use-pool-user",
		Prefix + "teleport":               "",
		"yarn.nodemanger.log-dirs":        Prefix + "log-dirs",
		"bobbin.uid-range":                "bobbin.pool.uid-range",
		"yarn.resourcemanager.host-name":  "yarn.resourcemanager.hostname",
		"yarn.resourcemanager.hostname.1": "",
		"hadoop.security.authorization":   "",

		"yarn.resourcemanager.hostname.rm3":             "",
		"yarn.log-aggregation.IFile.remote-app-log-dir": "",
	} {
		if got := speller.Meant(name); got != want || speller.Knows(name) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// This test writes the section of each topic, and the one table under each of these headings.
func TestTheManualHasTheTable(t *testing.T) {
	const file = "../../../docs/reference/settings.md"
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	start, rest, _ := strings.Cut(string(content), "\n### "+topics[0].name+"\n")
	_, end, found := strings.Cut(rest, "\n## ")
	if !found {
		t.Fatalf("%s has no section %q, or none after the topics", file, topics[0].name)
	}
	page := start + reference() + "\n## " + end
	for _, section := range []struct {
		heading  string
		class    Class
		reaction Reaction
	}{
		{"Needless", Needless, ""},
		{"Unsupported: start-up stops", Unsupported, Stops},
		{"Unsupported: start-up warns", Unsupported, Warns},
		{"Unsupported: nothing to do", Unsupported, ""},
	} {
		heading := "\n### " + section.heading + "\n"
		before, rest, found := strings.Cut(page, heading)
		text, rest, opened := strings.Cut(rest, "\n|")
		_, after, closed := strings.Cut(rest, "|\n\n")
		if !found || !opened || !closed {
			t.Fatalf("%s has no table under %q", file, heading)
		}
		page = before + heading + text + "\n| Because | Keys |\n|---|---|\n" + rows(section.class, section.reaction) + "\n" + after
	}
	if *update {
		if err := os.WriteFile(file, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(content), page); diff != "" {
		t.Errorf("run \".ci/task traces\" to write them again (-docs +code):\n%s", diff)
	}
}

func reference() (text string) {
	for _, topic := range topics {
		text += "\n### " + topic.name + "\n\n| Key | Default | Takes | Means |\n|---|---|---|---|\n"
		for _, d := range topic.declared {
			standard := d.Default + d.fallback
			if standard != "" {
				standard = "`" + standard + "`"
			}
			text += fmt.Sprintf("| `%s` | %s | %s | %s |\n", d.Name, standard, d.takes, d.means)
		}
	}
	return text
}

func rows(class Class, reaction Reaction) (text string) {
	for _, row := range table {
		if row[0].Class != class || row[0].Reaction != reaction {
			continue
		}
		var cells []string
		for _, key := range row {
			cell := "`" + key.Name + "`"
			if len(key.Off) > 0 && len(key.Off[0]) > 20 {
				cell += " (Hadoop's default)"
			} else if len(key.Off) > 0 {
				cell += " (`" + strings.Join(key.Off, "`, `") + "`)"
			}
			cells = append(cells, cell)
		}
		note := strings.Replace(row[0].Note, "bobbin explain", "`bobbin explain`", 1)
		text += fmt.Sprintf("| %s | %s |\n", strings.ToUpper(note[:1])+note[1:], strings.Join(cells, ", "))
	}
	return text
}

// A node reads some keys only where others are not set.
func TestNoDeclaredKeyIsTakenForAMisspelling(t *testing.T) {
	speller := NewSpeller(nil)
	for _, topic := range topics {
		for _, d := range topic.declared {
			if !speller.Knows(d.Name) {
				t.Errorf("%s is not known", d.Name)
			}
		}
	}
}
