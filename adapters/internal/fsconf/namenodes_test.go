package fsconf

import (
	"strings"
	"testing"
)

func TestNameNodes(t *testing.T) {
	settings := map[string]string{
		"dfs.ha.namenodes.ha":             " a, b,",
		"dfs.namenode.rpc-address.ha.a":   "one:9000",
		"dfs.namenode.rpc-address.ha.b":   "two",
		"dfs.namenode.rpc-address.single": "three:9000",
		"dfs.ha.namenodes.broken":         "a",
	}
	for authority, want := range map[string]string{
		"ha": "one:9000 two:8020", "single": "three:9000", "host": "host:8020", "host:1": "host:1", "[::1]": "[::1]:8020",
	} {
		if got, err := NameNodes(authority, settings); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, %v; want %s", authority, got, err, want)
		}
	}
	if _, err := NameNodes("broken", settings); err == nil || !strings.Contains(err.Error(), "dfs.namenode.rpc-address.broken.a") {
		t.Errorf("got %v, want the missing setting's name", err)
	}
}
