package sandbox

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
)

// traits are what a process has inherited beside its namespaces and cgroups.
type traits struct {
	owner    safefs.Owner
	groups   []uint32
	sealed   bool
	bounding uint64
	umask    int
	limits   []unix.Rlimit
	oomScore []byte
}

// readTraits takes all rights from the parent shell. The rest comes from the command, since the launch script sets it.
func readTraits(shell, command string) (t traits, _ error) {
	ofShell, shellErr := readStatus(shell)
	ofCommand, commandErr := readStatus(command)
	limits, limitsErr := os.ReadFile(command + "/limits")
	score, scoreErr := os.ReadFile(shell + "/oom_score_adj")
	err := errors.Join(shellErr, commandErr, limitsErr, scoreErr)
	number := func(words []string, base int) uint64 {
		value, failure := strconv.ParseUint(append(words, "")[0], base, 64)
		err = errors.Join(err, failure)
		return value
	}
	t = traits{
		owner:  safefs.Owner{UID: uint32(number(ofShell["Uid"], 10)), GID: uint32(number(ofShell["Gid"], 10))},
		sealed: number(ofShell["NoNewPrivs"], 10) == 1, bounding: number(ofShell["CapBnd"], 16),
		umask: int(number(ofCommand["Umask"], 8)), limits: parseLimits(string(limits)), oomScore: score,
	}
	for _, group := range ofShell["Groups"] {
		t.groups = append(t.groups, uint32(number([]string{group}, 10)))
	}
	if err == nil && t.owner.UID == 0 {
		err = errors.New("its parent shell is root's")
	}
	return t, err
}

func readStatus(process string) (map[string][]string, error) {
	content, err := os.ReadFile(process + "/status")
	fields := map[string][]string{}
	for line := range strings.Lines(string(content)) {
		name, value, _ := strings.Cut(line, ":")
		fields[name] = strings.Fields(value)
	}
	return fields, err
}

// parseLimits reads a table whose rows are in the order of the resources' numbers. Asking the kernel would take CAP_SYS_RESOURCE.
func parseLimits(table string) (limits []unix.Rlimit) {
	const nameWidth = 26
	value := func(word string) uint64 {
		if n, err := strconv.ParseUint(word, 10, 64); err == nil {
			return n
		}
		return unix.RLIM_INFINITY
	}
	for _, row := range slices.Delete(strings.Split(table, "\n"), 0, 1) {
		if words := strings.Fields(row[min(nameWidth, len(row)):]); len(words) >= 2 {
			limits = append(limits, unix.Rlimit{Cur: value(words[0]), Max: value(words[1])})
		}
	}
	return limits
}

// adopt gives the thread's children what belongs to a thread.
func (t *traits) adopt() error {
	unix.Umask(t.umask)
	for capability := range uintptr(64) {
		if held, _ := unix.PrctlRetInt(unix.PR_CAPBSET_READ, capability, 0, 0, 0); held == 1 && t.bounding&(1<<capability) == 0 && !t.sealed {
			if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err != nil {
				return fmt.Errorf("give up a capability that the container lacks: %w", err)
			}
		}
	}
	return nil
}

// withLimits lends them to the whole process, as a child can get them in no other way.
func (t *traits) withLimits(start func() error) error {
	for resource, wanted := range t.limits {
		var own unix.Rlimit
		if err := unix.Getrlimit(resource, &own); err != nil {
			return os.NewSyscallError("getrlimit", err)
		}
		defer func() { _ = unix.Setrlimit(resource, &own) }() // which not every root may
		if unix.Setrlimit(resource, &wanted) != nil {
			if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: min(wanted.Cur, own.Max), Max: min(wanted.Max, own.Max)}); err != nil {
				return os.NewSyscallError("setrlimit", err)
			}
		}
	}
	return start()
}
