package registry_test

import (
	"bytes"
	"testing"

	"bobbin/domain/registry"
)

func FuzzRecords(f *testing.F) {
	f.Add([]byte(`{"type":"JSONServiceRecord","description":"d","yarn:persistence":"container","yarn:id":"ctr-e2-1-0001-01-000002","n":[1],
"external":[{"api":"a","addressType":"uri","protocolType":"rest","addresses":[{"uri":"http://h/"}]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		record, err := registry.ParseRecord(data)
		if err != nil {
			return
		}
		_, _ = record.Tie()
		first, err := record.Encode()
		if err != nil { // Bobbin writes less than it reads
			return
		}
		record, err = registry.ParseRecord(first)
		if second, _ := record.Encode(); err != nil || !bytes.Equal(first, second) {
			t.Errorf("%s came back as %s, with %v", first, second, err)
		}
	})
}

func FuzzNames(f *testing.F) {
	for _, seed := range []string{"/users/alice/a/", "sasl:yarn@, digest:id:aGFzaA==", "Zoë_b/host@REALM"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = registry.ParseAccounts(text, "REALM")
		if path, err := registry.ParsePath(text); err == nil && path != registry.Root && path[len(path)-1] == '/' {
			t.Errorf("%q ends with a slash", path)
		}
		homes, _ := registry.Homes(text)
		for _, home := range homes {
			if home.Parent() != registry.Users {
				t.Errorf("%q is not a home", home)
			}
		}
	})
}
