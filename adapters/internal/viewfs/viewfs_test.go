package viewfs

import (
	"testing"

	"bobbin/adapters/internal/fsconf"
)

func TestAPortIsPartOfATablesNameUnlessItIsIgnored(t *testing.T) {
	settings := fsconf.Settings{keyPrefix + "t.link./a": "hdfs://bare/a", keyPrefix + "t:8020.link./a": "hdfs://ported/a"}
	for ignored, want := range map[string]string{"": "hdfs://ported/a/b", "true": "hdfs://bare/a/b"} {
		settings["fs.viewfs.ignore.port.in.mount.table.name"] = ignored
		if got, err := resolveOnce("t:8020", "/a/b", settings); err != nil || got.String() != want {
			t.Errorf("with %q: got %v and %v, want %s", ignored, got, err, want)
		}
	}
}
