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

	"github.com/spf13/afero"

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

func words(pid int, file string) []string { return strings.Split(string(proc.Read(pid, file)), "\x00") }

func variable(pid int, name string) string {
	for _, entry := range words(pid, "environ") {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

func (t *Traces) isManager(pid int) bool {
	return proc.OwnedBy(t.Owner)(pid) && slices.Contains(words(pid, "cmdline"), mainClass) && !t.worksElsewhere(pid)
}

// worksElsewhere reports whether a NodeManager's own site files show that it has other directories. In doubt it has these.
func (t *Traces) worksElsewhere(pid int) bool {
	confDir, name := variable(pid, "HADOOP_CONF_DIR"), "?"
	if account, err := user.LookupId(strconv.FormatUint(uint64(t.Owner), 10)); err == nil {
		name = account.Username
	}
	config, err := siteconf.Load(afero.NewOsFs(), confDir, []string{"user.name=" + name})
	if !filepath.IsAbs(confDir) || err != nil {
		return false
	}
	return !slices.ContainsFunc(config.List("yarn.nodemanager.local-dirs"), func(dir string) bool {
		dir = resolved(strings.TrimPrefix(dir, "file:"))
		_, err := os.Lstat(filepath.Join(dir, marker))
		return err != nil || !filepath.IsAbs(dir) || slices.Contains(t.Dirs, dir)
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
