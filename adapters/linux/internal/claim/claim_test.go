package claim

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain"
)

var (
	must    = linuxtest.Must
	refused = linuxtest.Refused
)

const uid domain.UID = 7

func vacant() error { return nil }

type node struct {
	Registry
	t    *testing.T
	live *os.File
}

func startNode(t *testing.T, claims string) *node {
	t.Helper()
	n := &node{t: t, Registry: Registry{Dir: claims, Self: Claimant{StateDir: t.TempDir()}}}
	var err error
	n.live, err = Live(n.Self.StateDir)
	must(t, err)
	t.Cleanup(func() { n.live.Close() })
	return n
}

func startTwo(t *testing.T) (a, b *node) {
	claims := filepath.Join(t.TempDir(), "claims")
	return startNode(t, claims), startNode(t, claims)
}

func (n *node) try() error {
	_, err := n.Acquire(uid, vacant)
	return err
}

func (n *node) acquiresAfter(want ...*node) {
	n.t.Helper()
	earlier, err := n.Acquire(uid, vacant)
	if err != nil || !slices.EqualFunc(earlier, want, func(c Claimant, n *node) bool { return n.IsSelf(c) }) {
		n.t.Fatalf("the earlier claimants are %+v: %v", earlier, err)
	}
}

func TestALiveNodesClaimStandsUntilItsRelease(t *testing.T) {
	a, b := startTwo(t)
	a.acquiresAfter()
	a.acquiresAfter(a)
	must(t, b.Release(uid))
	refused(t, b.try(), a.Self.StateDir)
	must(t, errors.Join(a.Release(uid), a.Release(uid)))
	if _, err := os.Stat(a.Dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the last release left the directory: %v", err)
	}
	b.acquiresAfter()
}

func TestDeadClaimantsAreRememberedUntilTheRelease(t *testing.T) {
	a, b := startTwo(t)
	c := startNode(t, a.Dir)
	a.acquiresAfter()
	Retire(a.live)
	b.acquiresAfter(a)
	Retire(b.live)
	c.acquiresAfter(b, a)
	c.acquiresAfter(c, b, a)
	must(t, c.Release(uid))
	c.acquiresAfter()
}

func TestANodesFormerDirectoriesAreRemembered(t *testing.T) {
	a, _ := startTwo(t)
	a.acquiresAfter()
	moved := *a
	moved.Self.LocalDirs = []string{"/new"}
	moved.acquiresAfter(a)
	moved.acquiresAfter(&moved, a)
}

func TestARecoveringNodesClaimStandsWhileItsStateDoes(t *testing.T) {
	a, b := startTwo(t)
	a.Self.Recovers = true
	a.acquiresAfter()
	Retire(a.live)
	refused(t, b.try(), "is claimed by")
	must(t, os.RemoveAll(a.Self.StateDir))
	b.acquiresAfter(a)
}

func TestAUidThatIsNotVacantGetsNoClaim(t *testing.T) {
	a, _ := startTwo(t)
	_, err := a.Acquire(uid, func() error { return errors.New("in use") })
	refused(t, err, "in use")
	a.acquiresAfter()
}

func TestADamagedClaimStands(t *testing.T) {
	a, b := startTwo(t)
	a.acquiresAfter()
	must(t, os.WriteFile(a.path(uid), []byte("[{"), 0o644))
	refused(t, b.try(), a.path(uid))
}

func TestOneNodeAtATimeHasAUid(t *testing.T) {
	claims := filepath.Join(t.TempDir(), "claims")
	var holders, turns atomic.Int32
	var all sync.WaitGroup
	for range 6 {
		n := startNode(t, claims)
		all.Go(func() {
			for turns.Load() < 200 && !t.Failed() {
				if err := n.try(); err != nil {
					if !strings.Contains(err.Error(), "is claimed by") {
						t.Error(err)
					}
					continue
				}
				holders.Add(1)
				if err := n.try(); err != nil || holders.Load() != 1 {
					t.Errorf("%d nodes hold the uid: %v", holders.Load(), err)
				}
				holders.Add(-1)
				turns.Add(1)
				if err := n.Release(uid); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
}

func TestAStateDirectoryIsFreeOnceItsNodeRetires(t *testing.T) {
	a, _ := startTwo(t)
	if _, err := Live(a.Self.StateDir); !errors.Is(err, ErrRunning) {
		t.Fatalf("a second node: %v", err)
	}
	childsCopy, err := syscall.Dup(int(a.live.Fd()))
	must(t, err)
	defer syscall.Close(childsCopy)
	Retire(a.live)
	a.live, err = Live(a.Self.StateDir)
	must(t, err)
}
