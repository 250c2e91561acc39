// Package launcher works out what Hadoop's "yarn nodemanager" script would have given the node's JVM.
// Containers inherit from that, and site files refer to it.
package launcher

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Inheritance is what a JVM gets from its launcher.
type Inheritance struct {
	// Variables is its environment, and Properties has its system properties.
	Variables, Properties map[string]string
	// Limits are those that the site's scripts have changed.
	Limits []Limit
	// Umask is in octal.
	Umask string
}

// Of returns the inheritance as far as it holds for a user's job, which has a home and a working directory of its own.
func (i Inheritance) Of(user string) Inheritance {
	i.Variables = replaced(i.Variables, map[string]string{"USER": user, "LOGNAME": user}, "HOME", "PWD")
	i.Properties = replaced(i.Properties, map[string]string{"user.name": user}, "user.home", "user.dir")
	return i
}

func replaced(old, changes map[string]string, dropped ...string) map[string]string {
	for name, value := range old {
		if _, changed := changes[name]; !changed && !slices.Contains(dropped, name) {
			changes[name] = value
		}
	}
	return changes
}

// Limit is a resource limit in the words of bash's ulimit.
type Limit struct{ Option, Soft, Hard string }

// FindConfDir returns the directory of the site files, or "" if the environment leads to none.
func FindConfDir() string {
	env := environment()
	if dir := cmp.Or(env["HADOOP_CONF_DIR"], env["YARN_CONF_DIR"]); dir != "" {
		return dir
	}
	switch home := env.home(""); {
	case home == "":
		return ""
	case exists(home, "conf/hadoop-env.sh"): // the layout of Hadoop 1
		return filepath.Join(home, "conf")
	case exists(home, "etc/hadoop"):
		return filepath.Join(home, "etc/hadoop")
	default:
		return ""
	}
}

// Plain returns the inheritance of a site that has no scripts of its own. It runs nothing.
func Plain(confDir string) Inheritance { return begin(confDir).finish() }

// variables is an environment.
type variables map[string]string

func environment() variables { return parseVariables(os.Environ()) }

func parseVariables(entries []string) variables {
	env := variables{}
	for _, entry := range entries {
		if name, value, found := strings.Cut(entry, "="); found {
			env[name] = value
		}
	}
	return env
}

// fill gives a variable a value, unless it has one or the value is empty.
func (env variables) fill(name, value string) {
	if env[name] == "" && value != "" {
		env[name] = value
	}
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return dir != "" && err == nil
}

// home finds the installation. Hadoop's script would look at where it lies itself; here the site files are the last clue.
func (env variables) home(confDir string) string {
	if home := cmp.Or(env["HADOOP_HOME"], env["HADOOP_PREFIX"]); home != "" {
		return home
	}
	if libexec := env["HADOOP_LIBEXEC_DIR"]; libexec != "" {
		return filepath.Dir(filepath.Clean(libexec))
	}
	if home, found := strings.CutSuffix(confDir, "/etc/hadoop"); found && exists(home, "share/hadoop/common") {
		return home
	}
	return ""
}

// begin returns the environment that the site's scripts start with.
func begin(confDir string) variables {
	env := environment()
	if confDir != "" {
		confDir, _ = filepath.Abs(confDir) // containers have another working directory
		env["HADOOP_CONF_DIR"] = confDir
	}
	if home := env.home(confDir); home != "" {
		env["HADOOP_HOME"], _ = filepath.Abs(home)
	}
	env.fill("HADOOP_OS_TYPE", "Linux")
	env.fill("HADOOP_OPTS", "-Djava.net.preferIPv4Stack=true")
	return env
}

// parts are those of an installation: the variables for each one's home and for its place in there, and the usual place.
var parts = []struct{ home, dir, libs, usualDir string }{
	{"HADOOP_COMMON_HOME", "HADOOP_COMMON_DIR", "HADOOP_COMMON_LIB_JARS_DIR", "share/hadoop/common"},
	{"HADOOP_HDFS_HOME", "HDFS_DIR", "HDFS_LIB_JARS_DIR", "share/hadoop/hdfs"},
	{"HADOOP_MAPRED_HOME", "MAPRED_DIR", "MAPRED_LIB_JARS_DIR", "share/hadoop/mapreduce"},
	{"HADOOP_YARN_HOME", "YARN_DIR", "YARN_LIB_JARS_DIR", "share/hadoop/yarn"},
}

// derive fills in what the site has left unsaid about its installation.
func (env variables) derive() {
	env.fill("HADOOP_HOME", env["HADOOP_PREFIX"])
	env.fill("MALLOC_ARENA_MAX", "4")
	home := env["HADOOP_HOME"]
	if home == "" {
		return
	}
	for _, part := range parts {
		if exists(home, cmp.Or(env[part.dir], part.usualDir)) {
			env.fill(part.home, home)
		}
	}
	env.fill("HADOOP_YARN_HOME", home)
	env.fill("HADOOP_LOG_DIR", filepath.Join(home, "logs"))
}

// finish comes after the site's last script.
func (env variables) finish() Inheritance {
	// Hadoop 2 had these under YARN's name, which still wins.
	for _, name := range []string{"LOG_DIR", "LOGFILE", "ROOT_LOGGER", "IDENT_STRING", "OPTS"} {
		if value := env["YARN_"+name]; value != "" {
			env["HADOOP_"+name] = value
		}
	}
	env.derive()
	if env["HADOOP_HOME"] != "" {
		env["CLASSPATH"] = env.classPath()
	}
	return Inheritance{Variables: env, Properties: env.properties(), Umask: ownUmask()}
}

// ownUmask asks /proc, since the system call can only tell by changing it.
func ownUmask() string {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "\nUmask:\t")
	umask, _, _ := strings.Cut(rest, "\n")
	return umask
}

func (env variables) classPath() string {
	var entries []string
	if dir := env["HADOOP_CONF_DIR"]; dir != "" {
		entries = append(entries, dir)
	}
	for _, part := range parts {
		for _, dir := range []string{cmp.Or(env[part.libs], part.usualDir+"/lib"), cmp.Or(env[part.dir], part.usualDir)} {
			if exists(env[part.home], dir) {
				entries = append(entries, filepath.Join(env[part.home], dir, "*"))
			}
		}
	}
	switch extra := env["HADOOP_CLASSPATH"]; {
	case extra == "":
	case env["HADOOP_USER_CLASSPATH_FIRST"] != "":
		entries = append([]string{extra}, entries...)
	default:
		entries = append(entries, extra)
	}
	return strings.Join(entries, ":")
}

// NodeClassPath is CLASSPATH, and what the launcher adds to it for the node alone.
func (i Inheritance) NodeClassPath() string {
	env := variables(i.Variables)
	entries := []string{cmp.Or(env["CLASSPATH"], env.classPath()), env["YARN_USER_CLASSPATH"]}
	if home := env["HADOOP_YARN_HOME"]; home != "" {
		timeline := filepath.Join(home, cmp.Or(env["YARN_DIR"], "share/hadoop/yarn"), "timelineservice")
		entries = append(entries, timeline+"/*", timeline+"/lib/*")
	}
	return strings.Join(slices.DeleteFunc(entries, func(entry string) bool { return entry == "" }), ":")
}

// LibraryPath is where the JVM looks for Hadoop's native code.
func (i Inheritance) LibraryPath() string {
	native := filepath.Join("/", i.Variables["HADOOP_COMMON_HOME"], cmp.Or(i.Variables["HADOOP_COMMON_LIB_NATIVE_DIR"], "lib/native"))
	return strings.Trim(i.Variables["JAVA_LIBRARY_PATH"]+":"+native, ":")
}
