package tags_test

import (
	"strings"
	"testing"

	"bobbin/domain/tags"
)

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"users": [{"name": "alice", "network-tag-id": "0x00010001"},], /* none */ "groups": [], // so
"default-network-tag-id": 65538}`))
	f.Add([]byte("\xff\xfe{\x00}\x00"))
	f.Fuzz(func(t *testing.T, content []byte) {
		_, warnings, err := tags.Parse("tags.json", content)
		if err != nil {
			warnings = append(warnings, err.Error())
		}
		for _, said := range warnings {
			if !strings.HasPrefix(said, "tags.json:") {
				t.Errorf("%q names no place", said)
			}
		}
	})
}
