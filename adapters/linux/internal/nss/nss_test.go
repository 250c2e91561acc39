package nss

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/linux/internal/linuxtest"
)

func TestADirectoryServiceIsAskedThroughItsPrograms(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	for name, script := range map[string]string{
		"id": `echo 1900300001 1900300002`,
		"getent": `case $3 in
			ldap-ann | LDAP-ANN | 1900300000) echo 'ldap-ann:*:1900300000:1900300001::/:/bin/sh' ;;
			ldap-odd) echo 'ldap-odd:*:4294967295:1::/:/bin/sh' ;;
			ldap-down) exit 1 ;;
			*) exit 2 ;;
			esac`,
	} {
		linuxtest.Must(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o755))
	}
	cache := NewCache()
	got, err := cache.Login("ldap-ann")
	linuxtest.Must(t, err)
	want := Login{Account: Account{UID: 1900300000, GID: 1900300001, Name: "ldap-ann"}, Groups: []uint32{1900300001, 1900300002}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	for name, cause := range map[string]string{
		"ldap-nobody": "has no account", "LDAP-ANN": "has no account", "1900300000": "has no account",
		"ldap-odd": "is not a uid", "ldap-down": "getent: exit status 1",
	} {
		_, err := cache.Login(name)
		linuxtest.Refused(t, err, cause)
	}
}

func TestAnAnswerIsRememberedBriefly(t *testing.T) {
	now, cache, asked := clock.NewMock(), NewCache(), uint32(0)
	cache.clock, cache.find = now, func(string) (Login, error) {
		asked++
		return Login{Account: Account{UID: asked}}, nil
	}
	for _, want := range []uint32{1, 1, 2, 2} {
		if got, err := cache.Login("ann"); err != nil || got.UID != want {
			t.Fatalf("got answer %d and %v, want answer %d", got.UID, err, want)
		}
		now.Add(lifetime / 2)
	}
}
