package warden

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/audit"
	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/adapters/linux/internal/script"
	"bobbin/domain"
)

// Resident is a container that has processes. All that is known of it comes from root's own records,
// and nothing from the node, which need not be running.
type Resident struct {
	domain.Placement
	stateDir string
	group    cgroup.Group
	shell    int
}

// Residents lists those of the node that has a state directory. It needs root.
func Residents(stateDir string) (all []Resident, _ error) {
	records, err := safefs.Open(path.Join(stateDir, recordsDir))
	if err != nil {
		return nil, err
	}
	defer records.Close()
	if !ownedBy(records, 0) {
		return nil, errors.New("the node was not started as root, so its containers are its own user's plain processes")
	}
	tree, err := records.Read(treeRecord, 0)
	if err != nil {
		return nil, err
	}
	branches, branchesErr := branchesOf(cgroup.Group(tree))
	groups, groupsErr := branches.groups("container_")
	for _, group := range groups {
		r := Resident{stateDir: stateDir, group: group}
		if r.readFrom(records) {
			all = append(all, r)
		}
	}
	return all, errors.Join(branchesErr, groupsErr)
}

// readFrom reports whether the container's command runs.
func (r *Resident) readFrom(records safefs.Dir) bool {
	id, err := domain.ParseContainerID(r.group.Name())
	uid, _ := strconv.ParseUint(strings.TrimPrefix(r.group.Parent().Name(), "uid-"), 10, 32) // or else it has no lease
	r.Container, r.Tenant.UID = id, domain.UID(uid)
	own := uidName(r.Tenant.UID) + "/"
	if uid == 0 {
		r.Tenant.User, _ = records.Readlink(own + id.String() + submitterSuffix)
	} else if content, err := records.Read(own+tenantFile, 0); err == nil {
		var record tenantRecord
		_ = json.Unmarshal(content, &record) // a torn one names nobody
		r.Tenant.User = record.User
	}
	content, _ := records.Tail(container{Placement: r.Placement}.statusPath(), 0, statusBytes)
	r.shell = parseStatus(content).pid
	return err == nil && r.runs()
}

func (r *Resident) runs() bool { return inCgroup{group: r.group}.has(r.shell) }

// Exec is what root runs in a container.
type Exec struct {
	// Without Argv it is a shell.
	Argv []string
	// Terminal, unless nil, is the size of the one that it gets, and Term that one's kind.
	Terminal *unix.Winsize
	Term     string
	// By is for the audit log.
	By string
}

var errEnded = errors.New("it has ended")

// Exec starts a command beside the container's own, once the audit log has that.
func (r *Resident) Exec(e Exec) (*sandbox.Visit, error) {
	shell, err := r.hold(r.shell)
	if err != nil {
		return nil, err
	}
	defer shell.Close()
	command, err := r.hold(r.awaitCommand())
	if err != nil {
		return nil, err
	}
	defer command.Close()
	group, err := os.OpenFile(string(r.group), unix.O_PATH|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, errEnded
	}
	defer group.Close()
	guest := sandbox.Guest{Shell: pathTo(shell), Command: pathTo(command), Cgroup: group, Argv: e.Argv, Terminal: e.Terminal}
	if guest.Env, err = environmentOf(guest.Command, e); err != nil {
		return nil, err
	}
	if err := r.audit(e); err != nil {
		return nil, err
	}
	visit, err := sandbox.Enter(guest)
	if err == nil && !r.runs() { // so the node may have seen the cgroup empty, and would kill nothing more in it
		visit.Signal(unix.SIGKILL)
	}
	return visit, err
}

// hold opens a member's directory in /proc, which stays that process's whatever becomes of its pid.
func (r *Resident) hold(pid int) (*os.File, error) {
	dir, err := os.Open(fmt.Sprint("/proc/", pid))
	if err != nil || !(inCgroup{group: r.group}).has(pid) {
		dir.Close()
		return nil, errEnded
	}
	return dir, nil
}

func pathTo(dir *os.File) string { return fmt.Sprint("/proc/self/fd/", dir.Fd()) }

// awaitCommand gives the launch script a moment to become the command, whose environment it makes. It returns zero if there is none.
func (r *Resident) awaitCommand() (pid int) {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = proc.Poll(ctx, func() (launched bool, _ error) {
		pid, launched = r.command()
		return launched || !r.runs(), nil
	})
	return pid
}

// command looks past an image's entry point, if that has the script as its child.
func (r *Resident) command() (pid int, launched bool) {
	members, _ := r.group.Members()
	children := map[int][]int{}
	for _, member := range members {
		parent := proc.ReadStat(member).Parent
		children[parent] = append(children[parent], member)
	}
	ofShell := proc.Read(r.shell, "cmdline")
	for parent := r.shell; len(children[parent]) > 0 && !launched; parent = pid {
		pid = slices.MinFunc(children[parent], func(a, b int) int { return cmp.Compare(proc.ReadStat(a).Born, proc.ReadStat(b).Born) })
		delete(children, parent)
		words := proc.Read(pid, "cmdline")
		launched = len(words) > 0 && !bytes.Equal(words, ofShell) && !bytes.HasSuffix(words, []byte("/"+script.Name+"\x00"))
	}
	return pid, launched
}

func environmentOf(process string, e Exec) ([]string, error) {
	content, err := os.ReadFile(process + "/environ")
	if errors.Is(err, unix.ESRCH) || errors.Is(err, fs.ErrNotExist) {
		return nil, errEnded
	}
	setsTerm := e.Terminal != nil && e.Term != ""
	env := slices.DeleteFunc(strings.Split(string(content), "\x00"), func(variable string) bool {
		return !strings.Contains(variable, "=") || setsTerm && strings.HasPrefix(variable, "TERM=")
	})
	if setsTerm {
		env = append(env, "TERM="+e.Term)
	}
	return env, err
}

func (r *Resident) audit(e Exec) error {
	state, err := safefs.Open(r.stateDir)
	if err != nil {
		return err
	}
	defer state.Close()
	log, err := audit.Open(state, safefs.Owner{})
	if err != nil {
		return fmt.Errorf("open the audit log: %w", err)
	}
	defer log.Close()
	return log.Add(audit.Entry{UID: r.Tenant.UID, User: r.Tenant.User, Event: audit.Exec, Container: r.Container, Command: e.Argv, By: e.By})
}
