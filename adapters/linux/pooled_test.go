package linux

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"testing/fstest"

	"bobbin/domain"
	"bobbin/ports/porttest"
)

// pooled returns the fetch of an archive into a submitter's cache. It holds lib/module and run.
func (r *rig) pooled(id domain.ResourceID, tenant domain.Tenant, name, module string, known ...domain.Content) domain.Fetch {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	must(r.t, archive.AddFS(fstest.MapFS{"lib/module": {Data: []byte(module)}, "run": {Data: []byte("#!/bin/sh\necho ran")}}))
	must(r.t, archive.Close())
	fetch := r.download(id, domain.Private, tenant, r.write(name, packed.String(), 0o644))
	fetch.Entry.Pooled, fetch.Entry.Tenant.UID, fetch.Entry.App = true, 0, domain.AppID{}
	fetch.Source.Type, fetch.As, fetch.Known = domain.Archive, tenant.UID, known
	return fetch
}

func (r *rig) ownersBeneath(dir string) (uids []uint32) {
	must(r.t, filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			uids = append(uids, info.Sys().(*syscall.Stat_t).Uid)
		}
		return err
	}))
	slices.Sort(uids)
	return slices.Compact(uids)
}

func TestASubmittersCacheComesBackUnderTheirNextUID(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	env := r.link("env", r.pooled(2, r.alice, "env.tar", "first"))
	const look = `stat -Lc '%u:%g %a' env env/lib env/lib/module; cat env/lib/module; echo; env/run; echo env/*`
	wanted := func(uid domain.UID) string {
		return fmt.Sprintf("%d:%[1]d 700\n%[1]d:%[1]d 700\n%[1]d:%[1]d 500\nfirst\nran\nenv/lib env/run", uid)
	}
	equal(t, "the first lease", r.run(r.alice, look, env), wanted(r.alice.UID))
	equal(t, "a job's changes", r.run(r.alice, `chmod u+w env/lib/module; echo second > env/lib/module; mkdir env/new; rm -f env/run
		perl -e 'rename "env/lib", "env/moved" or die $!'; cat env/moved/module; echo env/*`, env), "second\nenv/moved env/new")

	former := r.alice.UID
	must(t, r.scrub(r.alice))
	equal(t, "the owners between leases", fmt.Sprint(r.ownersBeneath(r.path("local1/nmCaches/alice"))), fmt.Sprint([]uint32{r.config.Node.UID}))
	equal(t, "the way to it", ownership(t, r.path("local1/nmCaches")), "0:0 700")
	r.open()
	survey, err := r.Survey(t.Context())
	must(t, err)
	place := env.Target
	place.Name = ""
	equal(t, "the survey", fmt.Sprint(survey.CanPool, survey.Private), fmt.Sprint(true, []domain.CacheEntry{place}))

	r.alice.UID = domain.UID(r.config.Pool[2].UID)
	carol := domain.Tenant{User: "carol", UID: former}
	must(t, r.claim(r.alice))
	must(t, r.claim(carol))
	equal(t, "the next lease", r.run(r.alice, look, env), wanted(r.alice.UID))

	own := r.link("env", r.pooled(4, carol, "carols.tar", "carol's"))
	equal(t, "what her former uid sees", r.run(carol, "ls "+r.path("local1/nmCaches")+" "+r.path("local1/nmCaches/carol/filecache")+" | grep -v :", own), "carol\n\n4")
	refused(t, porttest.Launch(t.Context(), r, r.request(carol, env), bash("true")), "only for a lease of its submitter's")
	stolen := r.download(6, domain.Application, carol, r.path("local1/nmCaches/alice/filecache/2/env.tar/lib/module"))
	refused(t, r.tryFetch(stolen), "permission denied")

	must(t, porttest.Tell(t.Context(), r, domain.RemoveResource{Entry: env.Target}))
	equal(t, "it is there after its removal", exists(r.path("local1/nmCaches/alice/filecache/2")), false)
}

func TestKnownBytesAreNotUnpackedAgain(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	fetch := func(request domain.Fetch) domain.Download {
		download, err := porttest.Fetch(t.Context(), r, request, nil)
		must(t, err)
		return download
	}
	first := fetch(r.pooled(2, r.alice, "one.tar", "same"))
	equal(t, "the same bytes", fetch(r.pooled(4, r.alice, "two.tar", "same", first.Content)), domain.Download{Content: first.Content, Skipped: true})
	left, err := os.ReadDir(r.path("local1/nmCaches/alice/filecache/4"))
	must(t, err)
	equal(t, "what is written of them", len(left), 0)

	other := r.pooled(6, r.alice, "three.tar", "else", first.Content)
	if got := fetch(other); got.Skipped || got.Content.Size != first.Content.Size || got.Content == first.Content {
		t.Errorf("other bytes of the same length gave %+v, after %+v", got, first)
	}
	equal(t, "those", r.run(r.alice, "cat env/lib/module", domain.Link{Name: "env", Target: other.Entry}), "else")
	if got := fetch(r.pooled(8, r.alice, "not-unpacked.bin", "same", first.Content)); got.Skipped || got.Content == first.Content {
		t.Errorf("the same bytes, under a name by which they are only copied, gave %+v", got)
	}
}

func TestAPooledFetchNeedsItsSubmittersLease(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	fetch := r.pooled(2, r.alice, "env.tar", "")
	fetch.As = r.bob.UID
	refused(t, r.tryFetch(fetch), "holds no claim")
	fetch.As = 0
	refused(t, r.tryFetch(fetch), "only for a lease of its submitter's")
}
