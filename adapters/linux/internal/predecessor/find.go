// Package predecessor recognises what Hadoop's NodeManager has left on a host, and takes its directories over.
package predecessor

import (
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/siteconf"
)

const (
	// marker is a directory that Hadoop's node makes in each local one at every start, and that Bobbin never makes.
	marker    = "nmPrivate"
	mainClass = "org.apache.hadoop.yarn.server.nodemanager.NodeManager"
)

// Traces are what Hadoop's node has in some local directories.
type Traces struct {
	// Dirs are those that it was the last to use, and Owner is the account that it ran as.
	Dirs  []string
	Owner uint32
	// Managers and Containers are the processes that still use them.
	Managers, Containers []int
}

// Find changes nothing. Without root it sees only the caller's own processes.
func Find(localDirs []string) (t Traces, err error) {
	for _, dir := range localDirs {
		if info, err := os.Lstat(filepath.Join(dir, marker)); err == nil && info.IsDir() {
			t.Dirs, t.Owner = append(t.Dirs, resolved(dir)), info.Sys().(*syscall.Stat_t).Uid
		}
	}
	if len(t.Dirs) == 0 {
		return t, nil
	}
	if t.Managers, err = proc.Find(t.isManager); err != nil {
		return t, err
	}
	t.Containers, err = proc.Find(t.isContainer)
	return t, err
}

func resolved(dir string) string {
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	}
	return dir
}

func variable(pid int, name string) string {
	for entry := range strings.SplitSeq(string(proc.Read(pid, "environ")), "\x00") {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// isManager looks at the owner again, since a process that has just ended shows no site files either.
func (t *Traces) isManager(pid int) bool {
	_, arguments, found := strings.Cut(string(proc.Read(pid, "cmdline")), mainClass+"\x00")
	return found && proc.OwnedBy(t.Owner)(pid) && !t.worksElsewhere(pid, strings.Split(arguments, "\x00")) && proc.OwnedBy(t.Owner)(pid)
}

// worksElsewhere reports whether a NodeManager's own settings show that it has other directories. In doubt it has these.
func (t *Traces) worksElsewhere(pid int, arguments []string) bool {
	const key = "yarn.nodemanager.local-dirs"
	confDir, overrides := variable(pid, "HADOOP_CONF_DIR"), []string{}
	if account, err := user.LookupId(strconv.FormatUint(uint64(t.Owner), 10)); err == nil {
		overrides = append(overrides, "user.name="+account.Username)
	}
	for _, argument := range arguments {
		if strings.Contains(argument, "=") {
			overrides = append(overrides, strings.TrimPrefix(argument, "-D"))
		}
	}
	if !filepath.IsAbs(confDir) {
		return false
	}
	config, err := siteconf.Load(confDir, overrides)
	if err != nil {
		return false
	}
	// A value with a variable might come out otherwise in that process, unless the marker confirms it.
	literal := config.Given(key) && !strings.Contains(config.Describe(key), "${")
	return !slices.ContainsFunc(config.List(key), func(dir string) bool {
		dir = resolved(strings.TrimPrefix(dir, "file:"))
		_, err := os.Lstat(filepath.Join(dir, marker))
		return err != nil && !literal || !filepath.IsAbs(dir) || slices.Contains(t.Dirs, dir)
	})
}

// isContainer goes by two signs, since a process may change its directory or clear its environment.
func (t *Traces) isContainer(pid int) bool {
	places := strings.Split(variable(pid, "LOCAL_DIRS"), ",")
	if dir, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/cwd"); strings.Contains(dir, "/container_") {
		places = append(places, dir)
	}
	return pid != os.Getpid() && slices.ContainsFunc(places, func(place string) bool {
		return slices.ContainsFunc(t.Dirs, func(dir string) bool { return strings.HasPrefix(resolved(place), dir+"/usercache") })
	})
}
