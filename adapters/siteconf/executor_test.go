package siteconf

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/afero"
)

func readExecutor(t *testing.T, content string, overrides ...string) (string, error) {
	t.Helper()
	files := afero.NewMemMapFs()
	if err := afero.WriteFile(files, "/conf/"+executorFile, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	config, err := load(files, "/conf", overrides)
	if err != nil {
		t.Fatal(err)
	}
	file, _ := config.Executor()
	values := fmt.Sprint(file.Int("min.user.id"), file.List("banned.users"), file.List("allowed.system.users"))
	return values, file.Err()
}

func TestTheExecutorsFileIsReadLoosely(t *testing.T) {
	const defaults = "1000 [yarn mapred hdfs bin] []"
	for content, want := range map[string]string{
		"[gpu]\n  module.enabled=true\nbanned.users=a": "1000 [a] []",
		"": defaults,
		"banned.users=#comma separated\nmin.user.id=1000#no others\nallowed.system.users=##who CAN": defaults,
		"\ufeffmin.user.id = 500 \r\n\r\n\tbanned.users = a , b,\r\nallowed.system.users=c\r\n":     "500 [a b] [c]",
		"# caf\xe9\nmin.user.id=5\nmin.user.id=6\n[docker]\n  module.enabled=true\n":                "5 [yarn mapred hdfs bin] []",
	} {
		if got, err := readExecutor(t, content); got != want || err != nil {
			t.Errorf("%q gave %s and %v, want %s", content, got, err, want)
		}
	}
	if got, err := readExecutor(t, "banned.users=a", "banned.users=b"); got != "1000 [b] []" || err != nil {
		t.Errorf("an override gave %s and %v", got, err)
	}
}

func TestEachMistakeInTheExecutorsFileHasItsLine(t *testing.T) {
	_, err := readExecutor(t, "min.user.id=many\nnonsense\nbaned.users=a\nbanned.users=\"a\"\nbanned.users=a b\n[gpu]\n  banned.users=a\n")
	for line, phrase := range map[int]string{
		1: `min.user.id = "many"`, 2: "want key=value", 3: `unknown key "baned.users"; did you mean banned.users`,
		4: "banned.users = ", 5: "banned.users = ", 7: "banned.users has no effect within [gpu]",
	} {
		if want := fmt.Sprintf("/conf/%s:%d: %s", executorFile, line, phrase); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q in %v", want, err)
		}
	}
}
