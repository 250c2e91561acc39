package settings

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"bobbin/adapters/launcher"
	"bobbin/adapters/linux"
	"bobbin/adapters/siteconf"
	"bobbin/cmd/bobbin/internal/passwd"
)

// Load reads the site files in dir, with the variables and properties that Hadoop's launcher would have given their reader.
func Load(dir string, overrides []string) (*siteconf.Config, error) {
	config, err := siteconf.Load(dir, overrides)
	if err != nil {
		return nil, err
	}
	inheritance, err := launcher.Scripted(dir, scriptAccount(config))
	config.Inherit(inheritance)
	return config, err
}

// scriptAccount is the node's. If that is wrong it is the reserved one, so that a command can get as far as saying so.
func scriptAccount(config *siteconf.Config) launcher.Account {
	name := cmp.Or(config.String(nodeUser), "yarn")
	account := launcher.Account{UID: reservedUID, GID: reservedUID, Name: name, Home: "/"}
	if table, err := passwd.Read(os.DirFS("/")); err == nil {
		if user, found := table.User(name); found && user.UID != 0 {
			account.UID, account.GID = user.UID, user.GID
			account.Home = user.Home
		}
	}
	return account
}

func (r *reader) environment() linux.Environment {
	inherited := r.Inheritance()
	env := linux.Environment{
		Home:      r.String(nm + "user-home-dir"),
		Variables: inherited.Variables, Limits: inherited.Limits, Umask: inherited.Umask,
		Whitelist: r.List(nm + "env-whitelist"),
		Admin:     assignments(r.String(nm + "admin-env")),
		AddOpens:  isModular(inherited.Properties["java.version"]),
		ForcePath: r.String(nm + "force.path"),
		ErrorLog:  linux.ErrorLog{Pattern: r.String(nm + "container.stderr.pattern"), TailBytes: r.between(nm+"container.stderr.tail.bytes", 1, 1<<20)},
	}
	if err := env.ErrorLog.Check(); err != nil {
		r.Reject(nm+"container.stderr.pattern", err.Error())
	}
	for key, value := range r.Prefixed(nm + "admin-env.") {
		env.Admin[strings.TrimPrefix(key, nm+"admin-env.")] = value
	}
	if r.String("bobbin.java.add-opens") != "" {
		env.AddOpens = r.Bool("bobbin.java.add-opens")
	}
	return env
}

var assignment = regexp.MustCompile(`(?:^|,)\s*([A-Za-z_][A-Za-z0-9_]*)=([^,]*)`)

// assignments reads NAME=VALUE,NAME=VALUE.
func assignments(text string) map[string]string {
	values := map[string]string{}
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		values[match[1]] = match[2]
	}
	return values
}

// isModular reports whether a Java version is 17 or later. Hadoop 3.5 needs that, so in doubt it is.
func isModular(version string) bool {
	first, _, _ := strings.Cut(version, ".")
	major, err := strconv.Atoi(first)
	return err != nil || major >= 17
}

// scratchKey matches the keys of the local directories in which Hadoop's file systems buffer a job's data.
var scratchKey = regexp.MustCompile(`^fs\..+\.(buffer|tmp|tmp\.data)\.dirs?$`)

// scratchDirs reads them as a job will, with its submitter's name for ${user.name}.
func (r *reader) scratchDirs() (dirs []string) {
	keys := []string{"hadoop.tmp.dir"}
	for _, entry := range r.Entries() {
		if scratchKey.MatchString(entry.Key) {
			keys = append(keys, entry.Key)
		}
	}
	job := r.SeenBy(linux.Submitter)
	for _, key := range keys {
		r.Lookup(key) // so that it counts as honoured
		for _, dir := range job.List(key) {
			// A relative one lies in the working directory.
			if dir = strings.TrimPrefix(dir, "file:"); filepath.IsAbs(dir) && !strings.Contains(dir, "${") {
				dirs = append(dirs, filepath.Clean(dir))
			}
		}
	}
	return dirs
}
