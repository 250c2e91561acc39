package twin

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bobbin/scenarios/internal/probe"
)

var record = flag.Bool("record", false, "first run the launches on Hadoop's NodeManager, and keep its answers")

const answersFile = "testdata/hadoop.json"

func TestHadoopsAnswersAreRecorded(t *testing.T) {
	launches := readTable(t)
	if *record {
		probe.NeedRoot(t)
		c := startCluster(t)
		c.startHadoop(t)
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		must(t, encoder.Encode(c.run(t, launches)))
		must(t, os.WriteFile(answersFile, text.Bytes(), 0o644))
	}
	recorded := hadoopsAnswers(t)
	for _, l := range launches {
		if recorded[l.Name] == nil {
			t.Errorf("%q has no answer; `.ci/task twin` records them", l.Name)
		}
	}
	if len(recorded) != len(launches) {
		t.Errorf("there are %d answers to %d launches, whose names must differ", len(recorded), len(launches))
	}
}

func TestEachDifferenceHasAReason(t *testing.T) {
	page, err := os.ReadFile("../../../docs/reference/compatibility.md")
	must(t, err)
	wantRow := func(topic string) {
		if !regexp.MustCompile(`(?m)^\| ` + regexp.QuoteMeta(topic) + ` \|[^|]+\|[^|]+\|[^|]*\w[^|]*\|$`).Match(page) {
			t.Errorf("the compatibility page has no row, with a reason, for %q", topic)
		}
	}
	for topic := range everywhere {
		wantRow(topic)
	}
	recorded := hadoopsAnswers(t)
	for _, l := range readTable(t) {
		hadoop := expected(recorded[l.Name])
		if l.Refused != "" {
			wantRow(l.Refused)
		}
		for topic, fields := range l.Differs {
			wantRow(topic)
			for field, value := range fields {
				if hadoop[field] == value {
					t.Errorf("%q does not differ in %q", l.Name, field)
				}
			}
		}
	}
}

func TestBobbinAnswersAsHadoopDid(t *testing.T) {
	probe.NeedRoot(t)
	launches, recorded := readTable(t), hadoopsAnswers(t)
	c := startCluster(t)
	c.startBobbin(t)
	answers := c.run(t, launches)
	for _, l := range launches {
		t.Run(l.Name, func(t *testing.T) {
			for node, a := range map[string]answer{"Hadoop": recorded[l.Name], "Bobbin": answers[l.Name]} {
				for _, phrase := range l.Says {
					if !strings.Contains(a["final diagnostics"], phrase) {
						t.Errorf("%s's diagnostics lack %q:\n%s", node, phrase, a["final diagnostics"])
					}
				}
			}
			want := expected(recorded[l.Name])
			for _, fields := range l.Differs {
				maps.Copy(want, fields)
			}
			if l.Refused != "" {
				want = answer{"start": "YarnException"}
			}
			if diff := cmp.Diff(want, summarized(withoutEarlierRuns(answers[l.Name]))); diff != "" {
				t.Errorf("- Hadoop, + Bobbin:\n%s", diff)
			}
		})
	}
}

// everywhere turns Hadoop's answer into Bobbin's, for the topics of the compatibility page that touch every launch.
var everywhere = map[string]func(answer){
	"`prelaunch.out`": func(a answer) {
		if text, found := a["log prelaunch.out"]; found {
			a["log prelaunch.out"] = progress.ReplaceAllString(text, "")
		}
	},
	"`launch_container.sh` and `directory.info` of a script that fails": func(a answer) {
		if _, launched := a["log prelaunch.err"]; launched {
			a["log launch_container.sh"], a["log directory.info"] = ownMaking, ownMaking
		}
	},
	"A container's diagnostics": func(a answer) { maps.Copy(a, summarized(a)) },
}

var progress = regexp.MustCompile(`(Setting up env variables\n(Setting up job resources\n(Copying debugging information\n(Launching container\n)?)?)?)`)

func expected(hadoop answer) answer {
	want := maps.Clone(hadoop)
	for _, change := range everywhere {
		change(want)
	}
	return want
}

var earlierRun = regexp.MustCompile(`^log prelaunch\.(out|err)\.\d+$`)

// withoutEarlierRuns drops the output that Hadoop's node overwrites when a container runs again, and Bobbin keeps.
func withoutEarlierRuns(a answer) answer {
	a = maps.Clone(a)
	maps.DeleteFunc(a, func(field, _ string) bool { return earlierRun.MatchString(field) })
	return a
}

// summarized keeps of diagnostics only whether there are any. A launch says which words they must have.
func summarized(a answer) answer {
	a = maps.Clone(a)
	for field, text := range a {
		if strings.HasSuffix(field, "diagnostics") && text != "" {
			a[field] = "some"
		}
	}
	return a
}

func hadoopsAnswers(t *testing.T) (answers map[string]answer) {
	t.Helper()
	text, err := os.ReadFile(answersFile)
	must(t, err)
	must(t, json.Unmarshal(text, &answers))
	return answers
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
