package groups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// hostPatience is how long the host's name service may take over one user.
const hostPatience = 20 * time.Second

// hostGroups asks the C library's programs, since without cgo Go would read only the files, and miss SSSD.
func hostGroups(ctx context.Context, user string) ([]string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, hostPatience, fmt.Errorf("no answer in %s", hostPatience))
	defer cancel()
	accounts, err := getent(ctx, "passwd", user)
	if err != nil {
		return nil, err
	}
	// A number is taken for a uid, whose account is someone else's.
	if len(accounts) == 0 || strings.Trim(user, "0123456789") == "" && accounts[0] != user {
		return nil, doubt("passwd", fmt.Sprintf("user %q", user), nameServices())
	}
	output, err := run(ctx, "id", "-G", "--", user)
	if err != nil {
		return nil, err
	}
	ids := strings.Fields(output)
	names, err := getent(ctx, "group", ids...) // "id -Gn" would split a name at its spaces
	if err != nil || len(names) == len(ids) || len(ids) == 1 {
		return names, err
	}
	// The first is the primary group, which often has no name.
	if others, err := getent(ctx, "group", ids[1:]...); err != nil || len(others) < len(ids)-1 {
		return names, cmp.Or(err, doubt("group", fmt.Sprintf("name for one of the groups of %q", user), nameServices()))
	}
	return names, nil
}

func nameServices() string {
	switches, _ := os.ReadFile("/etc/nsswitch.conf") // without it there are only the files
	return string(switches)
}

// localServices are those of the name service that cannot be out of reach.
var localServices = []string{"files", "compat", "systemd", "db", "altfiles", "usrfiles", "extrausers", "mymachines", "cache"}

// doubt is nil if the host can be trusted that something does not exist. It says the same when its directory is down.
func doubt(database, missing, switches string) error {
	for line := range strings.Lines(switches) {
		line, _, _ = strings.Cut(line, "#")
		name, services, _ := strings.Cut(line, ":")
		for service := range strings.FieldsSeq(services) {
			if strings.TrimSpace(name) == database && !strings.ContainsAny(service, "[=]") && !slices.Contains(localServices, service) {
				return fmt.Errorf("this host knows no %s, or its name service %q is down", missing, service)
			}
		}
	}
	return nil
}

// getent returns the names of the entries that exist.
func getent(ctx context.Context, database string, keys ...string) (names []string, err error) {
	const someNotFound = 2
	output, err := run(ctx, "getent", append([]string{database, "--"}, keys...)...)
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != someNotFound) {
		return nil, err
	}
	for line := range strings.Lines(output) {
		name, _, _ := strings.Cut(line, ":")
		names = append(names, name)
	}
	return names, nil
}

func run(ctx context.Context, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, program, args...)
	command.WaitDelay = time.Second
	output, err := command.Output()
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		err = fmt.Errorf("ask the host through %s: %w", program, err)
	}
	return string(output), err
}
