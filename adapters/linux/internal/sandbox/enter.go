package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/cgroup"
)

// Guest is a command to add to a container that runs.
type Guest struct {
	// Shell and Command are the directories in /proc of the container's parent shell, and of its command.
	Shell, Command string
	Cgroup         *os.File
	// Without Argv it runs a shell.
	Argv, Env []string
	// Terminal, unless nil, is the size of the terminal that it gets in place of pipes.
	Terminal *unix.Winsize
}

// ErrNoProgram and ErrNotRunnable are for a guest's program.
var (
	ErrNoProgram   = errors.New("the container has no such program")
	ErrNotRunnable = errors.New("it cannot be run")
)

// entrance has all that must be read of the host, which the thread then leaves.
type entrance struct {
	Guest
	traits
	confinement confinement
	legacy      []cgroup.Group
	namespaces  []*os.File
}

// Enter starts a guest with no right that the container's parent shell lacks. It needs root, and changes the calling
// process's limits and its score for the OOM killer. The guest has none of the caller's files, which its tenant could take from it.
func Enter(guest Guest) (*Visit, error) {
	e := &entrance{Guest: guest}
	defer func() {
		for _, namespace := range e.namespaces {
			namespace.Close()
		}
	}()
	if err := e.study(); err != nil {
		return nil, err
	}
	if err := os.WriteFile("/proc/self/oom_score_adj", e.oomScore, 0); err != nil && !errors.Is(err, fs.ErrPermission) { // else ours is higher
		return nil, err
	}
	visit := &Visit{}
	err := OnThread(func(thread Thread) error {
		if err := e.enter(); err != nil {
			return err
		}
		return e.start(thread, visit)
	})
	return visit, err
}

func (e *entrance) study() (err error) {
	if err := checkOpaque(e.Shell); err != nil {
		return err
	}
	cmdline, cmdlineErr := os.ReadFile(e.Shell + "/cmdline")
	groups, groupsErr := os.ReadFile(e.Shell + "/cgroup")
	if err := errors.Join(cmdlineErr, groupsErr, WithholdDescriptors()); err != nil {
		return err
	}
	if e.confinement, err = parseConfinement(cmdline); err != nil {
		return err
	}
	if e.legacy, err = cgroup.ForeignLegacy(string(groups)); err != nil {
		return err
	}
	if e.traits, err = readTraits(e.Shell, e.Command); err != nil {
		return err
	}
	for _, kind := range []string{"cgroup", "ipc", "uts", "net", "pid", "mnt"} {
		if isSameFile(e.Shell+"/ns/"+kind, "/proc/self/ns/"+kind) {
			continue
		}
		namespace, err := os.Open(e.Shell + "/ns/" + kind)
		if err != nil {
			return err
		}
		e.namespaces = append(e.namespaces, namespace)
	}
	return nil
}

// checkOpaque makes sure that a process is not one of the tenant's own, which has got the pid of a parent shell that it has killed.
func checkOpaque(process string) error {
	var program unix.Stat_t
	if err := unix.Stat(process+"/exe", &program); err != nil {
		return &fs.PathError{Op: "look at the program of", Path: "its parent shell", Err: err}
	}
	if program.Uid != 0 || program.Mode&0o7777 != 0o111 || !isSameFile(process+"/ns/user", "/proc/self/ns/user") {
		return errors.New("its parent shell is not the one that this release starts")
	}
	return nil
}

// isSameFile counts two that are both missing, as a kind of namespace is on a kernel without it.
func isSameFile(first, second string) bool {
	a, errA := os.Stat(first)
	b, errB := os.Stat(second)
	return os.IsNotExist(errA) && os.IsNotExist(errB) || errA == nil && errB == nil && os.SameFile(a, b)
}

func (e *entrance) enter() error {
	for _, group := range e.legacy {
		if err := group.Join(); err != nil {
			return fmt.Errorf("join a cgroup: %w", err)
		}
	}
	for _, namespace := range e.namespaces {
		if err := unix.Setns(int(namespace.Fd()), 0); err != nil {
			return fmt.Errorf("enter its %s namespace, which needs CAP_SYS_ADMIN and CAP_SYS_CHROOT: %w", path.Base(namespace.Name()), err)
		}
	}
	return e.adopt()
}

func (e *entrance) start(thread Thread, visit *Visit) error {
	view, closeView := e.confinement.view()
	defer closeView()
	command := Command{
		Args: e.Argv, Env: e.Env, Dir: e.confinement.Dir, Terminal: e.Terminal != nil,
		Owner: &e.owner, Groups: e.groups, Cgroup: e.Cgroup, View: view, OwnSockets: e.confinement.OwnSockets,
	}
	defer func() {
		for _, file := range command.Files {
			file.Close()
		}
	}()
	err := thread.As(e.owner, func() (err error) { // so that the pipes or the terminal are the tenant's
		if err = e.findProgram(&command); err == nil {
			command.Files, err = visit.connect(e.Terminal)
		}
		return err
	})
	if err == nil {
		err = thread.Disown(e.sealed)
	}
	if err != nil {
		return err
	}
	err = e.withLimits(func() (err error) {
		visit.process, err = thread.fork(command)
		return err
	})
	if errors.Is(err, unix.EACCES) || errors.Is(err, unix.ENOEXEC) {
		return fmt.Errorf("%w: %w", ErrNotRunnable, err)
	}
	return err
}

// shellsPath is what bash assumes without the variable.
const shellsPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// findProgram looks where the container's own shell would.
func (e *entrance) findProgram(command *Command) error {
	search := shellsPath
	if at := slices.IndexFunc(e.Env, func(variable string) bool { return strings.HasPrefix(variable, "PATH=") }); at >= 0 {
		search = e.Env[at][len("PATH="):]
	}
	candidates := [][]string{e.Argv}
	if len(e.Argv) == 0 {
		candidates = [][]string{{"/bin/bash"}, {"/bin/sh"}}
	}
	for _, command.Args = range candidates {
		if command.Path = lookUp(command.Args[0], search, command.Dir); command.Path != "" {
			return nil
		}
	}
	return fmt.Errorf("%s: %w", command.Args[0], ErrNoProgram)
}

// lookUp returns "" if there is no such file. A name with a slash is left to the kernel to refuse.
func lookUp(name, search, workDir string) string {
	isPath, dirs := strings.Contains(name, "/"), strings.Split(search, ":")
	if isPath {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		program := path.Join(dir, name)
		if !path.IsAbs(program) {
			program = workDir + "/" + program
		}
		if info, err := os.Stat(program); err == nil && (isPath || info.Mode().IsRegular() && info.Mode()&0o111 != 0) {
			return program
		}
	}
	return ""
}
