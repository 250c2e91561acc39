// Package loopback keeps what a job binds to loopback from other submitters' jobs.
//
// BPF programs on the node's cgroup do that, so it takes no firewall rule, and holds while the warden is down. Each packet that
// a container sends over loopback is stamped with its submitter, and a socket that is bound to loopback drops those of
// any other. The host's own processes are outside that cgroup: their sockets ask for no stamp, and their packets go by their account.
package loopback

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/bpf"
	"bobbin/adapters/linux/internal/cgroup"
)

// maxAccounts is as many as a pool can have.
const maxAccounts = 1 << 16

const submittersName = "bobbin_tenants"

// tenant is whom a uid serves.
type tenant struct {
	Mark uint32
	// Account is the submitter's own on the host, or zero.
	Account uint32
}

// Offsets in a tenant.
const tenantsMark, tenantsAccount, tenantSize = 0, 4, 8

// Lacks has why the kernel cannot take each part of a guard that the rest can do without.
type Lacks struct {
	// Accounts is about keeping out the host's own accounts.
	Accounts error
	// Abstract is about abstract sockets.
	Abstract error
}

// Guard is safe for concurrent use.
type Guard struct {
	tree cgroup.Group
	// submitters has the tenant of each uid.
	submitters *ebpf.Map
	hooks      []hook
	lacks      Lacks

	mutex    sync.Mutex
	attached uint64 // the id of the cgroup that has the hooks
}

// Open takes over from an earlier guard of the tree, if there was one. It fails if the kernel cannot keep the promise.
func Open(tree cgroup.Group) (*Guard, error) {
	g := &Guard{tree: tree}
	err := bpf.WithMemory(g.load)
	if err == nil {
		err = g.coverFirst()
	}
	if err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

// Try returns what [Open] would find, and leaves nothing behind. If it cannot make a cgroup beneath root, it only loads the programs.
func Try(root cgroup.Group) (Lacks, error) {
	g := &Guard{}
	defer g.Close()
	if err := bpf.WithMemory(g.load); err != nil {
		return Lacks{}, err
	}
	if g.tree = root.Child("bobbin-trial-" + rand.Text()); root == "" || g.tree.Make() != nil {
		return g.lacks, nil
	}
	err := errors.Join(g.coverFirst(), g.tree.Remove())
	return g.lacks, err
}

// Lacks returns what this guard does without.
func (g *Guard) Lacks() Lacks { return g.lacks }

func (g *Guard) load() (err error) {
	if g.tree != "" {
		g.submitters, err = earlierSubmitters(g.tree)
	}
	if g.submitters == nil && err == nil {
		g.submitters, err = ebpf.NewMap(&ebpf.MapSpec{
			Name: submittersName, Type: ebpf.Hash, KeySize: 4, ValueSize: tenantSize, MaxEntries: maxAccounts, Flags: unix.BPF_F_NO_PREALLOC,
		})
	}
	if err != nil {
		return fmt.Errorf("make a BPF map: %w", err)
	}
	k := studyKernel()
	if g.hooks, g.lacks.Accounts = loadAccountFilters(g.submitters, k); g.lacks.Accounts != nil {
		g.hooks, err = loadHooks(filters(g.submitters, nil, asm.Instructions{asm.Ja.Label(allow)}))
	}
	if err != nil {
		return fmt.Errorf("load a BPF program: %w", err)
	}
	var abstract []hook
	abstract, g.lacks.Abstract = loadAbstract(g.submitters, k)
	g.hooks = slices.Concat(abstract, g.hooks, loadRefusals(g.submitters))
	return nil
}

// coverFirst does without the security hooks if need be. Some kernels load their programs, and cannot attach them.
// They come first, so no other is attached by then.
func (g *Guard) coverFirst() error {
	err := g.Cover()
	if err == nil || g.lacks.Abstract != nil {
		return err
	}
	others := slices.IndexFunc(g.hooks, func(h hook) bool { return h.place != ebpf.AttachLSMCgroup })
	closeHooks(g.hooks[:others])
	g.hooks, g.lacks.Abstract = g.hooks[others:], err
	return g.Cover()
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

// Assign makes a uid's sockets a submitter's, and reports whether that is new. Until then they are open to all, and reach no submitter's.
func (g *Guard) Assign(uid uint32, submitter string) (bool, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.serves(uid, submitter) {
		return false, nil
	}
	return true, g.submitters.Put(uid, tenant{Mark: markOf(submitter)})
}

// Admit lets an account of the host's reach a uid's sockets, unless that no longer serves the submitter.
func (g *Guard) Admit(uid uint32, submitter string, account uint32) error {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if !g.serves(uid, submitter) {
		return nil
	}
	return g.submitters.Put(uid, tenant{Mark: markOf(submitter), Account: account})
}

func (g *Guard) serves(uid uint32, submitter string) bool {
	var current tenant
	return g.submitters.Lookup(uid, &current) == nil && current.Mark == markOf(submitter)
}

// markOf is the same for every node, since one submitter has another uid on each node of a host.
func markOf(submitter string) uint32 {
	hash := sha256.Sum256([]byte(submitter))
	return max(binary.BigEndian.Uint32(hash[:])&markBits, 1)
}

// Forget undoes Assign, if that was called.
func (g *Guard) Forget(uid uint32) error {
	g.mutex.Lock()
	defer g.mutex.Unlock()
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
	return bpf.MapOf(hooks[at].program, submittersName)
}
