package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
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

// SparkSubmit prepares spark-submit for YARN, with small executors. PySpark lies in
// the virtual environment $LAB_SPARK, or else beside the jars, where containers can read it.
func (l *Lab) SparkSubmit(ctx context.Context, user string, args ...string) (*exec.Cmd, error) {
	venv := cmp.Or(os.Getenv("LAB_SPARK"), filepath.Join(systemCache, "spark"))
	homes, _ := filepath.Glob(filepath.Join(venv, "lib", "python*", "site-packages", "pyspark"))
	if len(homes) == 0 {
		return nil, fmt.Errorf("%s has no PySpark; `.ci/task jobs` installs it", venv)
	}
	env, err := l.EnvAs(ctx, user)
	flags := []string{"--master", "yarn"}
	for _, setting := range []string{
		"spark.yarn.jars=local:" + homes[0] + "/jars/*", "spark.ui.enabled=false", "spark.yarn.report.interval=200ms",
		"spark.yarn.appMasterEnv.SPARK_LOCAL_IP=127.0.0.1", "spark.executorEnv.SPARK_LOCAL_IP=127.0.0.1", "spark.pyspark.python=" + venv + "/bin/python",
		"spark.shuffle.readHostLocalDisk=false", // the lab's two nodes share a host name, and not their disks
		"spark.driver.memory=480m", "spark.executor.memory=480m", "spark.driver.memoryOverhead=200m", "spark.executor.memoryOverhead=200m",
	} {
		flags = append(flags, "--conf", setting)
	}
	cmd := exec.CommandContext(ctx, filepath.Join(homes[0], "bin", "spark-submit"), append(flags, args...)...)
	cmd.Env = env
	cmd.Env = append(cmd.Env, "SPARK_HOME="+homes[0], "SPARK_LOCAL_IP=127.0.0.1", "SPARK_SUBMIT_OPTS="+strings.Join(l.JVMFlags(), " "))
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd, err
}
