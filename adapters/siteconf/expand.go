package siteconf

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// substitutionLimit is Hadoop's. It counts all references, nested or side by side.
const substitutionLimit = 20

var reference = regexp.MustCompile(`\$\{([^}$ ]+)\}`)

// expand replaces references from left to right. As in Hadoop, it stops at the first that is
// unbound, and a reference to itself leaves the whole value as it was written.
func (c *Config) expand(written string) (string, error) {
	value := written
	for range substitutionLimit {
		match := reference.FindStringSubmatch(value)
		if match == nil {
			return value, nil
		}
		replacement, bound := c.resolve(match[1])
		if !bound {
			return value, nil
		}
		if strings.Contains(replacement, match[0]) {
			return written, nil
		}
		value = strings.Replace(value, match[0], replacement, 1)
	}
	return written, fmt.Errorf("its ${...} references form a loop, or number %d or more", substitutionLimit)
}

func (c *Config) resolve(name string) (string, bool) {
	if expression, isEnv := strings.CutPrefix(name, "env."); isEnv {
		if value, found := resolveEnv(expression); found {
			return value, true
		}
	}
	if value, found := c.system[name]; found {
		return value, true
	}
	s, found := c.settings[currentName(name)]
	return s.value, found
}

// resolveEnv gives NAME, NAME-DEFAULT and NAME:-DEFAULT their meanings in the shell.
func resolveEnv(expression string) (string, bool) {
	name, fallback, hasFallback := strings.Cut(expression, "-")
	if !hasFallback {
		return os.LookupEnv(name)
	}
	name, emptyIsUnset := strings.CutSuffix(name, ":")
	if value, found := os.LookupEnv(name); found && (value != "" || !emptyIsUnset) {
		return value, true
	}
	return fallback, true
}

// systemProperties are those that the JVM and Hadoop's start scripts would have defined.
// In a reference they beat a setting of the same name.
func systemProperties() map[string]string {
	properties := map[string]string{
		"file.separator": "/",
		"path.separator": ":",
		"line.separator": "\n",
		"os.name":        "Linux",
		"java.io.tmpdir": "/tmp",
		"user.name":      strconv.Itoa(os.Getuid()),
		"user.home":      cmp.Or(os.Getenv("HOME"), "/"),
	}
	if account, err := user.Current(); err == nil {
		properties["user.name"], properties["user.home"] = account.Username, account.HomeDir
	}
	if dir, err := os.Getwd(); err == nil {
		properties["user.dir"] = dir
	}
	if home := os.Getenv("JAVA_HOME"); home != "" {
		properties["java.home"] = home
	}
	logDir := "/var/log/bobbin"
	if home := os.Getenv("HADOOP_HOME"); home != "" {
		properties["hadoop.home.dir"] = home
		logDir = filepath.Join(home, "logs")
	}
	logDir = cmp.Or(os.Getenv("HADOOP_LOG_DIR"), logDir)
	properties["hadoop.log.dir"], properties["yarn.log.dir"] = logDir, logDir
	return properties
}
