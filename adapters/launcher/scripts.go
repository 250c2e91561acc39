package launcher

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Account is who runs the site's scripts in root's place.
type Account struct {
	UID, GID   uint32
	Name, Home string
}

//go:embed source.bash
var sourceAll string

const (
	patience = 30 * time.Second
	// lingering is how long a daemon that a script has started may hold its output open.
	lingering = time.Second
	// quoted is how much of a failed script's output an error repeats.
	quoted = 1000
)

// Scripted is [Plain] after the site's hadoop-layout.sh, hadoop-env.sh and yarn-env.sh.
// Root runs them as the account, since they were written for an ordinary one.
func Scripted(confDir string, account Account) (Inheritance, error) {
	before := begin(confDir)
	scripts := before.scripts()
	if len(scripts) == 0 {
		return before.finish(), nil
	}
	report, err := source(scripts, before, account)
	if err != nil {
		return Inheritance{}, fmt.Errorf("run %s: %w", strings.Join(scripts, " and "), err)
	}
	// They describe the shell, and not the site.
	for _, name := range []string{"USER", "LOGNAME", "HOME", "PWD", "OLDPWD", "SHLVL", "_"} {
		if delete(report.env, name); before[name] != "" {
			report.env[name] = before[name]
		}
	}
	inheritance := report.env.finish()
	inheritance.Limits, inheritance.Umask = report.limits, report.umask
	return inheritance, nil
}

// scripts lists those that exist, in Hadoop's order.
func (env variables) scripts() (found []string) {
	libexec := env["HADOOP_LIBEXEC_DIR"]
	if home := env["HADOOP_HOME"]; home != "" {
		libexec = cmp.Or(libexec, filepath.Join(home, "libexec"))
	}
	confDir := env["HADOOP_CONF_DIR"]
	for _, script := range [][2]string{{libexec, "hadoop-layout.sh"}, {confDir, "hadoop-env.sh"}, {confDir, "yarn-env.sh"}} {
		path := filepath.Join(script[0], script[1])
		if info, err := os.Stat(path); script[0] != "" && err == nil && info.Mode().IsRegular() {
			found = append(found, path)
		}
	}
	return found
}

func source(scripts []string, env variables, account Account) (report, error) {
	ctx, cancel := context.WithTimeoutCause(context.Background(), patience, fmt.Errorf("no end after %s", patience))
	defer cancel()
	var output, remarks bytes.Buffer
	bash := exec.CommandContext(ctx, "/bin/bash", append([]string{"--norc", "-c", sourceAll, "yarn"}, scripts...)...)
	bash.Dir, bash.Stdout, bash.Stderr, bash.WaitDelay = "/", &output, &remarks, lingering
	bash.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	bash.Cancel = func() error { return syscall.Kill(-bash.Process.Pid, syscall.SIGKILL) }
	if env = maps.Clone(env); os.Geteuid() == 0 {
		bash.SysProcAttr.Credential = &syscall.Credential{Uid: account.UID, Gid: account.GID}
		env["USER"], env["LOGNAME"], env["HOME"] = account.Name, account.Name, account.Home
	}
	for name, value := range env {
		bash.Env = append(bash.Env, name+"="+value)
	}
	for _, script := range scripts {
		file, err := os.Open(script)
		if err != nil {
			return report{}, err
		}
		defer file.Close()
		bash.ExtraFiles = append(bash.ExtraFiles, file)
	}
	err := bash.Run()
	if parsed, whole := parseReport(output.String()); whole {
		return parsed, nil
	}
	err = cmp.Or(context.Cause(ctx), err, errors.New("a script exits before its end"))
	if said := strings.TrimSpace(remarks.String()); said != "" {
		err = fmt.Errorf("%w, after it said: %s", err, said[max(len(said)-quoted, 0):])
	}
	return report{}, err
}

// report is the shell's state after the scripts.
type report struct {
	umask  string
	limits []Limit
	env    variables
}

// parseReport reads what source.bash prints, and says whether that is all of it.
func parseReport(text string) (r report, whole bool) {
	fields := strings.Split(text, "\x00")
	if len(fields) < 4 || fields[len(fields)-1] != "end" {
		return r, false
	}
	before, after := parseLimits(fields[0]), parseLimits(fields[1])
	r.limits = slices.DeleteFunc(after, func(limit Limit) bool { return slices.Contains(before, limit) })
	r.umask, r.env = strings.TrimSpace(fields[2]), parseVariables(fields[3:])
	return r, true
}

func parseLimits(text string) (limits []Limit) {
	for words := range slices.Chunk(strings.Fields(text), 3) {
		if len(words) == 3 {
			limits = append(limits, Limit{Option: words[0], Soft: words[1], Hard: words[2]})
		}
	}
	return limits
}
