package lab

import (
	"errors"
	"path/filepath"
	"strings"
)

// SmallJobs returns the settings with which MapReduce runs in little memory, and wastes no time between its steps.
func SmallJobs() map[string]string {
	const quickJVM = "-Xmx256m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
	return map[string]string{
		"yarn.nodemanager.aux-services": "mapreduce_shuffle",

		"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": "100",
		"yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms":   "100",
		"mapreduce.client.completion.pollinterval":                "200",
		"mapreduce.client.progressmonitor.pollinterval":           "200",
		"mapreduce.map.speculative":                               "false",
		"mapreduce.reduce.speculative":                            "false",
		"mapreduce.task.io.sort.mb":                               "16",

		"yarn.app.mapreduce.am.resource.mb": "640", "yarn.app.mapreduce.am.command-opts": quickJVM,
		"mapreduce.map.memory.mb": "512", "mapreduce.map.java.opts": quickJVM,
		"mapreduce.reduce.memory.mb": "512", "mapreduce.reduce.java.opts": quickJVM,
	}
}

// MakeJobDirs creates what MapReduce expects in HDFS, and the submitters' homes.
func (l *Lab) MakeJobDirs(submitters ...string) error {
	files, err := l.Superuser()
	if err != nil {
		return err
	}
	defer files.Close()
	dir := "/"
	for name := range strings.SplitSeq("tmp/hadoop-yarn/staging/history/done_intermediate", "/") {
		dir = filepath.Join(dir, name)
		err = errors.Join(err, files.MkdirAll(dir, 0o777), files.Chmod(dir, 0o1777))
	}
	for _, name := range submitters {
		err = errors.Join(err, l.MakeHome(name))
	}
	return err
}
