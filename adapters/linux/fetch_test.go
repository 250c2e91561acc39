package linux

import (
	"os"
	"syscall"
	"testing"

	"bobbin/domain"
)

func TestALocalSourceIsReadWithOnlyTheTenantsRights(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	owned := func(name string, uid uint32) string {
		must(t, os.Chown(r.write(name, name, 0o600), int(uid), int(uid)))
		return r.path(name)
	}
	alices, nodes := owned("alices", uint32(r.alice.UID)), owned("nodes", r.config.Node.UID)
	must(t, os.Symlink(owned("roots", 0), r.path("link")))
	must(t, syscall.Mkfifo(r.path("fifo"), 0o644))

	equal(t, "her own file", r.run(r.alice, "cat file", r.link("file", r.download(1, domain.Private, r.alice, alices))), "alices")
	for _, name := range []string{alices, nodes, r.path("roots"), r.path("link")} {
		refused(t, r.tryFetch(r.download(2, domain.Application, r.bob, name)), "permission denied")
		if r.tryFetch(r.download(3, domain.Public, r.bob, name)) == nil {
			t.Errorf("%s was made public", name)
		}
	}
	if r.tryFetch(r.download(4, domain.Application, r.bob, r.path("fifo"))) == nil {
		t.Error("a FIFO was fetched")
	}
}

func TestTheCallersRightsAreLentOnlyIfConfigured(t *testing.T) {
	t.Parallel()
	r := pooledRig(t, func(r *rig) { r.config.CallerFiles = true })
	roots := r.write("roots", "lent", 0o600)
	equal(t, "the file", r.run(r.alice, "cat file", r.link("file", r.download(1, domain.Application, r.alice, roots))), "lent")
	if r.tryFetch(r.download(2, domain.Public, r.alice, roots)) == nil {
		t.Error("it was made public")
	}
}
