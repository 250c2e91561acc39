package twin

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// answer is all that was seen of one launch: each field of its statuses, and each of its logs.
type answer map[string]string

// ownMaking stands for the content of a log that each node words in its own way.
const ownMaking = "not kept, since it is of Hadoop's making"

func (c *cluster) addLogs(t *testing.T, a answer) {
	t.Helper()
	paths, err := filepath.Glob(c.dir + "/logs?/*/" + a["id"] + "/*")
	must(t, err)
	delete(a, "id")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		must(t, err)
		if name := filepath.Base(path); name == "launch_container.sh" || name == "directory.info" {
			a["log "+name] = ownMaking
		} else {
			a["log "+name] += string(content)
		}
	}
}

// particulars are what differs between two runs on the same node.
var particulars = []struct {
	pattern *regexp.Regexp
	name    string
}{
	{regexp.MustCompile(`container_\d+_\d+_\d+_\d+`), "CONTAINER"},
	{regexp.MustCompile(`application_\d+_\d+`), "APPLICATION"},
	{regexp.MustCompile(`/local[12]`), "/local"},
	{regexp.MustCompile(`/logs[12]`), "/logs"},
	{regexp.MustCompile(`: line \d+:`), ": line N:"},
	{regexp.MustCompile(`filecache/\d+`), "filecache/N"},
	{regexp.MustCompile(`\[\d{4}-\d\d-\d\d [\d:.]+\]|\d{4}-\d\d-\d\dT[\d:.+]+`), ""},
	{regexp.MustCompile(`pid[= ]\d+`), "pid N"},
	{regexp.MustCompile(`(?s)(Dump of the process-tree|\n\tat ).*`), ""},
}

func (c *cluster) generalize(a answer) {
	pairs := []string{c.dir, "NODE", c.Dir(), "HADOOP"}
	for _, variable := range c.Env() {
		if home, found := strings.CutPrefix(variable, "JAVA_HOME="); found {
			pairs = append(pairs, home, "JAVA")
		}
	}
	for key, name := range map[string]string{"yarn.nodemanager.address": "RPC", "yarn.nodemanager.webapp.address": "HTTP", "mapreduce.shuffle.port": "SHUFFLE"} {
		pairs = append(pairs, "PORT="+strings.TrimPrefix(c.Setting(key), "localhost:"), "PORT="+name)
	}
	if host, err := os.Hostname(); err == nil {
		pairs = append(pairs, "] "+host+" ", "] localhost ") // the lab's host has both names
	}
	names := strings.NewReplacer(pairs...)
	for field, text := range a {
		text = names.Replace(text)
		for _, p := range particulars {
			text = p.pattern.ReplaceAllString(text, p.name)
		}
		a[field] = text
	}
}
