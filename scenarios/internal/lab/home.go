package lab

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// components are the folders of share/hadoop. Each has a folder lib, for what its jars depend on.
var components = []string{"common", "hdfs", "yarn", "mapreduce", "tools"}

// ownFolder returns where in share/hadoop the tarball has one of Hadoop's artifacts, or "" for a mere dependency.
func ownFolder(artifact string) string {
	switch artifact {
	case "hadoop-registry":
		return "common"
	case "hadoop-distcp", "hadoop-streaming":
		return "tools/lib"
	}
	for _, component := range components {
		if strings.HasPrefix(artifact, "hadoop-"+component) {
			return component
		}
	}
	return ""
}

// treeLine matches "+- GROUP:ARTIFACT:jar[:CLASSIFIER]:VERSION:SCOPE", which is indented unless the pom asks for it.
var treeLine = regexp.MustCompile(`(?m)^([| ]*)[+\\]- [^:]+:([^:]+):jar(?::([^:\n]+))?:([^:\n]+):\w+$`)

// layOut moves the jars of Maven's dependency tree from one flat folder to their places in share/hadoop.
func layOut(flat, treeFile, share string) error {
	tree, err := os.ReadFile(treeFile)
	// HDFS's web servers refuse to start unless these are on the class path, and its jar has none.
	err = errors.Join(err, makeReadableDir(share+"/hdfs/webapps/hdfs"), makeReadableDir(share+"/hdfs/webapps/datanode"))
	for _, component := range components {
		err = errors.Join(err, makeReadableDir(filepath.Join(share, component, "lib")))
	}
	var component string
	for _, line := range treeLine.FindAllStringSubmatch(string(tree), -1) {
		indent, artifact, classifier, version := line[1], line[2], line[3], line[4]
		if indent == "" {
			component = cmp.Or(ownFolder(artifact), "yarn")
		}
		name := strings.TrimSuffix(artifact+"-"+version+"-"+classifier, "-") + ".jar"
		place := filepath.Join(share, cmp.Or(ownFolder(artifact), component+"/lib"), name)
		err = errors.Join(err, os.Rename(filepath.Join(flat, name), place), os.Chmod(place, 0o644))
	}
	return err
}

// ClassPath returns what "hadoop classpath" would.
func (l *Lab) ClassPath() string {
	entries := []string{l.ConfDir()}
	for _, entry := range []string{"common/lib/*", "common/*", "hdfs", "hdfs/lib/*", "hdfs/*", "mapreduce/lib/*", "mapreduce/*", "yarn/lib/*", "yarn/*"} {
		entries = append(entries, l.path("share", "hadoop", entry))
	}
	return strings.Join(entries, ":")
}

// locale is all of the lab's hadoop-env.sh. Java reads files' names by it, and a bare machine has none.
const locale = "LANG=C.UTF-8"

// nodeEnv is all that a node is started with.
func (l *Lab) nodeEnv() []string { return []string{"JAVA_HOME=" + l.javaHome, "HADOOP_HOME=" + l.dir} }

// launcherEnv is what Hadoop's launcher, which Maven lacks, would make of nodeEnv.
func (l *Lab) launcherEnv() []string {
	return append(l.nodeEnv(),
		"HADOOP_CONF_DIR="+l.ConfDir(),
		"HADOOP_COMMON_HOME="+l.dir,
		"HADOOP_HDFS_HOME="+l.dir,
		"HADOOP_YARN_HOME="+l.dir,
		"HADOOP_MAPRED_HOME="+l.dir,
		"HADOOP_OS_TYPE=Linux",
		"MALLOC_ARENA_MAX=4",
		locale,
	)
}

// launcherProperties are those of the launcher's system properties that site files use.
func (l *Lab) launcherProperties() []string {
	return []string{"-Dhadoop.home.dir=" + l.dir, "-Dyarn.home.dir=" + l.dir, "-Dhadoop.log.dir=" + l.path("logs"), "-Dyarn.log.dir=" + l.path("logs")}
}
