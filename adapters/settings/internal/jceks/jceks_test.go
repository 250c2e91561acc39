package jceks

import (
	"crypto/sha1"
	_ "embed"
	"errors"
	"slices"
	"testing"
)

// site was written by "hadoop credential create", with the password "open".
//
//go:embed testdata/site.jceks
var site []byte

func TestAStoreOfHadoopsIsRead(t *testing.T) {
	store, err := Parse(site, "open")
	if want := []string{"directory", "fs.s3a.secret.key", "ssl.server.keystore.password"}; err != nil || !slices.Equal(store.Aliases(), want) {
		t.Fatalf("got %q and %v", store.Aliases(), err)
	}
	for alias, want := range map[string]string{"SSL.server.keystore.password": "é 𝄞 secret", "other": ""} {
		if got, found, err := store.Secret(alias); got != want || found != (want != "") || err != nil {
			t.Errorf("%s is %q, %t, %v", alias, got, found, err)
		}
	}
	if _, err := Parse(site, "none"); !errors.Is(err, ErrPassword) {
		t.Errorf("a wrong password gives %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(site[:len(site)-sha1.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		store, err := Parse(slices.Concat(body, digestOf(body, "open")), "open")
		if errors.Is(err, ErrPassword) {
			t.Error("the digest is refused")
		}
		for _, alias := range store.Aliases() {
			_, _, _ = store.Secret(alias)
		}
	})
}
