package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.etcd.io/bbolt"

	"bobbin/domain"
	"bobbin/ports"
)

func secretOf(handle domain.LaunchHandle) string { return fmt.Sprintf("secret-%d-", handle) }

// keepSecret makes launches of many sizes, so that some share a page and others need several.
func keepSecret(handle domain.LaunchHandle) ports.Write {
	env := map[string]string{"PASSWORD": strings.Repeat(secretOf(handle), 1+int(handle*handle)%1500)}
	return ports.Write{Effect: domain.KeepLaunch{Handle: handle}, Launch: &ports.LaunchContext{Env: env}}
}

const launches = 60

// keepAndDropOdd commits one write at a time.
func keepAndDropOdd(commit func(...ports.Write)) {
	for handle := range domain.LaunchHandle(launches) {
		commit(keepSecret(handle))
	}
	for handle := domain.LaunchHandle(1); handle < launches; handle += 2 {
		commit(ports.Write{Effect: domain.DropLaunch{Handle: handle}})
	}
}

func wantOnlyEven(t *testing.T, dir *os.Root) {
	t.Helper()
	content, err := dir.ReadFile(fileName)
	must(t, err)
	for handle := range domain.LaunchHandle(launches) {
		if has := bytes.Contains(content, []byte(secretOf(handle))); has != (handle%2 == 0) {
			t.Errorf("the file has the secret of launch %d: %t", handle, has)
		}
	}
}

func wantEvenWhole(t *testing.T, s *Store) {
	t.Helper()
	stored, err := s.Load(t.Context())
	must(t, err)
	for handle := domain.LaunchHandle(0); handle < launches; handle += 2 {
		if launch := stored.Launches[handle]; launch == nil || launch.Env["PASSWORD"] != keepSecret(handle).Launch.Env["PASSWORD"] {
			t.Errorf("launch %d is not as it was kept", handle)
		}
	}
}

func TestADroppedLaunchLeavesTheFileWhileTheStoreIsOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := tempRoot(t)
		s := open(t, dir)
		keepAndDropOdd(func(writes ...ports.Write) { must(t, s.Commit(t.Context(), writes)) })
		time.Sleep(wipeAfter)
		synctest.Wait()
		wantOnlyEven(t, dir)
		wantEvenWhole(t, s)
	})
}

func TestAWipeLeavesNoPageOfTheFileInTheNodesMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, tempRoot(t))
		keepAndDropOdd(func(writes ...ports.Write) { must(t, s.Commit(t.Context(), writes)) })
		time.Sleep(wipeAfter)
		synctest.Wait()
		mappings, err := os.ReadFile("/proc/self/smaps")
		must(t, err)
		resident := regexp.MustCompile(fmt.Sprintf(`(?ms)^%x-.*?^Rss: +(\d+) kB`, s.db.Info().Data)).FindSubmatch(mappings)
		if string(resident[1]) != "0" {
			t.Errorf("%s KiB of the file are still mapped", resident[1])
		}
		wantEvenWhole(t, s)
	})
}

func TestAStoreThatWasNeverWipedIsAfterItsNextCommit(t *testing.T) {
	dir := tempRoot(t)
	db, err := openFile(dir)
	must(t, err)
	keepAndDropOdd(func(writes ...ports.Write) {
		must(t, db.Update(func(tx *bbolt.Tx) error { return commit(tx, writes) }))
	})
	must(t, db.Close())

	s := open(t, dir)
	must(t, s.Commit(t.Context(), nil))
	must(t, s.Close())
	wantOnlyEven(t, dir)
	wantEvenWhole(t, open(t, dir))
}

func TestAFallBackToAnOlderCommitIsDamage(t *testing.T) {
	for page := range metaPages {
		dir := tempRoot(t)
		s := open(t, dir)
		for uid := range domain.UID(3) {
			must(t, s.Commit(t.Context(), []ports.Write{saveLease(uid + 1)}))
		}
		must(t, s.Close())
		content, err := dir.ReadFile(fileName)
		must(t, err)
		content[page*os.Getpagesize()+40] ^= 1
		must(t, dir.WriteFile(fileName, content, 0o600))
		if _, err := Open(dir); !errors.Is(err, ErrDamaged) {
			t.Errorf("with meta page %d spoilt, got %v", page, err)
		}
	}
}
