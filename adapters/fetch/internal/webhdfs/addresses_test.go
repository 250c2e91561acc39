package webhdfs

import (
	"strings"
	"testing"

	"bobbin/adapters/fetch/internal/source"
)

func TestWebAddresses(t *testing.T) {
	settings := source.Settings{
		"dfs.namenode.http-address":      "0.0.0.0:50070",
		"dfs.ha.namenodes.ha":            "a, b",
		"dfs.namenode.rpc-address.ha.a":  "one:9000",
		"dfs.namenode.http-address.ha.a": "one-web:81",
		"dfs.namenode.rpc-address.ha.b":  "two",
		"dfs.namenode.http-address.ha.b": "0.0.0.0:82",
		"dfs.namenode.rpc-address.lone":  "three:9000",
		"dfs.ha.namenodes.broken":        "a",
	}
	for authority, want := range map[string][2]string{ // of a webhdfs: URL, and of an hdfs: one
		"ha":       {"one-web:81 two:82", "one-web:81 two:82"},
		"lone":     {"three:50070", "three:50070"},
		"one:9000": {"one:9000", "one-web:81"},
		"two":      {"two:9870", "two:82"},
		"[::1]":    {"[::1]:9870", "[::1]:50070"},
	} {
		for i, locate := range []func(string, source.Settings) ([]string, error){httpListener.addresses, httpListener.beside} {
			if got, err := locate(authority, settings); err != nil || strings.Join(got, " ") != want[i] {
				t.Errorf("%s, case %d: got %v, %v; want %s", authority, i, got, err, want[i])
			}
		}
	}
	if _, err := httpsListener.addresses("broken", settings); err == nil || !strings.Contains(err.Error(), "dfs.namenode.https-address.broken.a") {
		t.Errorf("got %v, want the missing setting's name", err)
	}
}
