package linux

import (
	"os"
	"testing"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/adapters/store"
	"bobbin/domain"
	"bobbin/ports"
)

func TestTheStoreCommitsOnADiskThatOthersHaveFilled(t *testing.T) {
	t.Parallel()
	linuxtest.InOwnMounts(t, func() {
		r := pooledRig(t, withSmallDisk)
		dir, err := os.OpenRoot(r.path("local2"))
		must(t, err)
		defer dir.Close()
		s, err := store.Open(dir)
		must(t, err)
		defer s.Close()
		must(t, s.Commit(t.Context(), nil))
		refused(t, os.WriteFile(r.path("local2/ballast"), make([]byte, smallDisk), 0o644), "no space left")
		launch := &ports.LaunchContext{Credentials: make([]byte, 16<<10)}
		must(t, s.Commit(t.Context(), []ports.Write{{Effect: domain.KeepLaunch{Handle: 1}, Launch: launch}}))
	})
}
