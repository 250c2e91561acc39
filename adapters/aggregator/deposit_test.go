package aggregator

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"testing"

	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/filestore"
	"bobbin/adapters/internal/fsconf"
	"bobbin/domain"
	"bobbin/ports"
)

// ownedStore gives files the owners that HDFS would, by their names.
type ownedStore struct {
	filestore.Tree
	owners map[string]string
}

func (s ownedStore) Stat(name string) (dfs.Status, error) {
	status, err := s.Tree.Stat(name)
	status.Owner = s.owners[name]
	return status, err
}

func TestAUsersDirectoryMustBeTheirsOrTheRootsOwners(t *testing.T) {
	u := &upload{AggregateLogs: domain.AggregateLogs{Tenant: domain.Tenant{User: "alice"}}}
	local, err := filestore.Client{}.Open(t.Context(), fsconf.Place{Scheme: "file"}, dfs.Identity{})
	if err != nil {
		t.Fatal(err)
	}
	for owner, want := range map[string]error{"alice": nil, "yarn": nil, "bob": fs.ErrPermission} {
		root := t.TempDir()
		home := filepath.Join(root, "alice")
		files := ownedStore{Tree: local.(filestore.Tree), owners: map[string]string{root: "yarn", home: owner}}
		for _, when := range []string{"it is missing", "it exists"} {
			if err := u.ensureHome(t.Context(), files, fsconf.Place{Path: root}, home); !errors.Is(err, want) {
				t.Errorf("%s's, when %s: got %v, want %v", owner, when, err, want)
			}
		}
	}
}

func TestChoosingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	found := []ports.ContainerLogs{{Files: []ports.LogFile{{Name: "stdout"}}}}
	_, err := choose(ctx, &domain.AggregateLogs{Spec: &domain.AppSpec{}, Everything: true}, found)
	if !errors.Is(err, context.Canceled) || domain.Hopeless.Marks(err) {
		t.Errorf("got %v, want a cancellation that is tried again", err)
	}
}
