package gpubar

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/claim"
	"bobbin/domain"
)

// launchTime is how long another node's claim stands without a process, since its launch may be under way.
const launchTime = time.Minute

// Claims is one node's access to the host's record of which cgroup has which GPU. A claim
// counts only while its cgroup has a process, so a node that dies for good takes no GPU with it.
type Claims struct {
	// Dir is emptied at each boot.
	Dir   string
	Major uint32
	// Tree is the node's cgroup.
	Tree cgroup.Group
}

type record struct {
	Hold   domain.GPUHold
	Cgroup cgroup.Group
	// Inode tells the cgroup from that of the container's next run.
	Inode uint64
	Made  time.Time
}

func inodeOf(group cgroup.Group) uint64 {
	var stat unix.Stat_t
	_ = unix.Stat(string(group), &stat) // one that has gone has zero
	return stat.Ino
}

func (c record) exists() bool { return c.Inode != 0 && inodeOf(c.Cgroup) == c.Inode }

func (c record) hasProcess() bool {
	populated, err := c.Cgroup.Populated()
	return c.exists() && (populated || err != nil)
}

func (c *Claims) isOwn(held record) bool {
	return c.Tree != "" && strings.HasPrefix(string(held.Cgroup), string(c.Tree)+"/")
}

func (c *Claims) stands(held record) bool {
	return held.hasProcess() || !c.isOwn(held) && held.exists() && time.Since(held.Made).Abs() < launchTime
}

func (c *Claims) path(minor domain.GPUMinor) string {
	return filepath.Join(c.Dir, fmt.Sprintf("%d:%d", c.Major, minor))
}

// read takes a claim that is missing or torn for one whose cgroup has gone.
func read(path string) (held record) {
	content, _ := os.ReadFile(path)
	_ = json.Unmarshal(content, &held)
	return held
}

// locked runs f on the paths of all claims, while no other node can change one.
func (c *Claims) locked(f func(paths []string) error) error {
	unlock, err := claim.LockDir(c.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	paths, err := filepath.Glob(filepath.Join(c.Dir, fmt.Sprintf("%d:*", c.Major)))
	return errors.Join(err, f(paths))
}

// Acquire claims all of a container's GPUs, or none.
func (c *Claims) Acquire(at domain.Placement, group cgroup.Group, minors []domain.GPUMinor) error {
	at.Tenant.User = ""
	return c.locked(func([]string) error {
		for _, minor := range minors {
			if held := read(c.path(minor)); c.stands(held) {
				whose := map[bool]string{true: "this node", false: "another node on this host"}[c.isOwn(held)]
				return fmt.Errorf("the GPU with the minor number %d is in use by %s of %s", minor, held.Hold.Container, whose)
			}
		}
		for _, minor := range minors {
			content, err := json.Marshal(record{Hold: domain.GPUHold{Minor: minor, Placement: at}, Cgroup: group, Inode: inodeOf(group), Made: time.Now()})
			if err != nil {
				return err
			}
			if err := os.WriteFile(c.path(minor), content, 0o600); err != nil {
				return err
			}
		}
		return nil
	})
}

// Prune removes the claims whose cgroups have gone.
func (c *Claims) Prune() error {
	if errors.Is(unix.Access(c.Dir, unix.F_OK), unix.ENOENT) { // it goes with the last claim
		return nil
	}
	return c.locked(func(paths []string) (err error) {
		for _, path := range paths {
			if !read(path).exists() {
				err = errors.Join(err, os.Remove(path))
			}
		}
		return err
	})
}

// Own lists the GPUs that this node's processes have.
func (c *Claims) Own() (holds []domain.GPUHold, err error) {
	err = c.locked(func(paths []string) error {
		for _, path := range paths {
			if held := read(path); c.isOwn(held) && held.hasProcess() {
				holds = append(holds, held.Hold)
			}
		}
		return nil
	})
	return holds, err
}

// IsTaken reports whether a claim on a GPU stands. It changes nothing, and without root it sees none.
func (c *Claims) IsTaken(minor domain.GPUMinor) bool { return c.stands(read(c.path(minor))) }
