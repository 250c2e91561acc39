// Package loopback keeps what a job binds to loopback from other submitters' jobs.
//
// BPF programs on the node's cgroup do that, so it takes no firewall rule, and holds while the warden is down. Each packet that
// a container sends over loopback is stamped with its submitter, and a socket that is bound to loopback drops those of
// any other. The host's own processes are outside that cgroup: their packets have no stamp, and their sockets ask for none.
package loopback

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/cilium/ebpf"
	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/bpf"
	"bobbin/adapters/linux/internal/cgroup"
)

// maxAccounts is as many as a pool can have.
const maxAccounts = 1 << 16

// Guard is safe for concurrent use.
type Guard struct {
	tree cgroup.Group
	// submitters has the mark of the submitter whom each uid serves.
	submitters *ebpf.Map
	hooks      []hook

	mutex    sync.Mutex
	attached uint64 // the id of the cgroup that has the hooks
}

// Open takes over from an earlier guard of the tree, if there was one. It fails if the kernel cannot keep the promise.
func Open(tree cgroup.Group) (*Guard, error) {
	g := &Guard{tree: tree}
	err := bpf.WithMemory(g.load)
	if err == nil {
		err = g.Cover()
	}
	if err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

// Try returns why the kernel would not take a guard, and changes nothing.
func Try() error {
	g := &Guard{}
	defer g.Close()
	return bpf.WithMemory(g.load)
}

func (g *Guard) load() (err error) {
	if g.tree != "" {
		g.submitters, err = earlierSubmitters(g.tree)
	}
	if g.submitters == nil && err == nil {
		g.submitters, err = ebpf.NewMap(&ebpf.MapSpec{
			Name: "bobbin_users", Type: ebpf.Hash, KeySize: 4, ValueSize: 4, MaxEntries: maxAccounts, Flags: unix.BPF_F_NO_PREALLOC,
		})
	}
	if err != nil {
		return fmt.Errorf("make a BPF map: %w", err)
	}
	if g.hooks, err = loadHooks(filters(g.submitters)); err != nil {
		return fmt.Errorf("load a BPF program: %w", err)
	}
	g.hooks = append(g.hooks, loadRefusals(g.submitters)...)
	return nil
}

// Cover must precede each new process in the tree, since that is removed whenever it is unused.
func (g *Guard) Cover() error {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if err := g.tree.Make(); err != nil {
		return err
	}
	id, err := g.tree.ID()
	if err != nil || id == g.attached {
		return err
	}
	if err := replaceHooks(g.tree, g.hooks); err != nil {
		return fmt.Errorf("attach a BPF program to %s: %w", g.tree, err)
	}
	g.attached = id
	return nil
}

// Assign makes a uid's sockets a submitter's. Until then they are open to all, and reach no submitter's.
func (g *Guard) Assign(uid uint32, submitter string) error {
	return g.submitters.Put(uid, markOf(submitter))
}

// markOf is the same for every node, since one submitter has another uid on each node of a host.
func markOf(submitter string) uint32 {
	hash := sha256.Sum256([]byte(submitter))
	return max(binary.BigEndian.Uint32(hash[:])&markBits, 1)
}

// Forget undoes Assign, if that was called.
func (g *Guard) Forget(uid uint32) error {
	if err := g.submitters.Delete(uid); !errors.Is(err, ebpf.ErrKeyNotExist) {
		return err
	}
	return nil
}

// Close leaves the tree guarded.
func (g *Guard) Close() {
	closeHooks(g.hooks)
	g.submitters.Close()
}

// Lift removes whatever guard the tree has.
func Lift(tree cgroup.Group) error { return replaceHooks(tree, nil) }

// earlierSubmitters returns nil if the tree has no guard.
func earlierSubmitters(tree cgroup.Group) (*ebpf.Map, error) {
	dir, err := os.Open(string(tree))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	hooks, err := attachedHooks(dir)
	defer closeHooks(hooks)
	at := slices.IndexFunc(hooks, func(h hook) bool { return h.place == ebpf.AttachCGroupInetIngress })
	if err != nil || at < 0 {
		return nil, err
	}
	return bpf.OnlyMap(hooks[at].program)
}
