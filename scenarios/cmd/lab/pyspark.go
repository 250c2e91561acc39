package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"bobbin/scenarios/internal/lab"
)

// pandasJob fails unless its executors have pandas from the packed environment.
const pandasJob = `from pyspark import SparkContext

def total(rows):
    import pandas
    assert "/environment" in pandas.__file__, pandas.__file__
    yield int(pandas.Series(list(rows)).sum())

assert SparkContext().parallelize(range(1000), 2).mapPartitions(total).sum() == 499500
`

func benchPySparkCommand() *cobra.Command {
	var rounds int
	cmd := &cobra.Command{
		Use:   "bench-pyspark",
		Short: "Time a PySpark job with a packed environment, run twice, on Hadoop's NodeManager and on Bobbin",
		Long:  "Time a PySpark job with a packed environment, run twice, on Hadoop's NodeManager and on Bobbin.\n\nIt fails if either run's median is slower on Bobbin.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if rounds < 1 {
				return errors.New("--rounds must be positive")
			}
			return racePySpark(cmd.Context(), rounds)
		},
	}
	cmd.Flags().IntVar(&rounds, "rounds", 3, "pairs of runs on each node")
	return cmd
}

func racePySpark(ctx context.Context, rounds int) error {
	dir, dirErr := os.MkdirTemp("", "bench-pyspark")
	defer os.RemoveAll(dir)
	spark, err := lab.InstallSpark()
	if err := errors.Join(dirErr, err); err != nil {
		return err
	}
	progress("Making an environment with pandas")
	const script = `/usr/bin/python3 -m venv environment && environment/bin/pip install --quiet pandas==2.3.3 && printf %s "$0" > job.py`
	if err := shell(ctx, dir, script, pandasJob); err != nil {
		return err
	}
	race, result := jobRace{}, newComparison()
	return race.with(ctx, func(l *lab.Lab) error { return l.MakeJobDirs() }, func() error {
		for round := range rounds {
			// Each round has an environment that no node has seen.
			if err := shell(ctx, dir, `head -c "$0"000 /dev/urandom > environment/round && tar -C environment -czf environment.tar.gz .`, fmt.Sprint(round+1)); err != nil {
				return err
			}
			for _, name := range []string{"the first run", "the second run"} {
				unix.Sync()
				job := submission{name, func(l *lab.Lab) *exec.Cmd { return submitPandasJob(ctx, l, spark, dir) }}
				if err := race.inTurn(ctx, job, round, result); err != nil {
					return err
				}
			}
		}
		return result.report("PySpark with a packed environment")
	})
}

func shell(ctx context.Context, dir, script, argument string) error {
	cmd := exec.CommandContext(ctx, "sh", "-c", script, argument)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", script, err, output)
	}
	return nil
}

// submitPandasJob leaves it to Spark to upload its jars and the environment, under new names.
func submitPandasJob(ctx context.Context, l *lab.Lab, spark lab.Spark, dir string) *exec.Cmd {
	args := []string{"--master", "yarn", "--deploy-mode", "cluster", "--num-executors", "1", "--archives", filepath.Join(dir, "environment.tar.gz#environment")}
	for _, setting := range []string{
		"spark.pyspark.python=environment/bin/python", "spark.yarn.maxAppAttempts=1", "spark.ui.enabled=false", "spark.yarn.report.interval=200ms",
		"spark.yarn.appMasterEnv.SPARK_LOCAL_IP=127.0.0.1", "spark.executorEnv.SPARK_LOCAL_IP=127.0.0.1", "spark.driver.memory=512m", "spark.executor.memory=512m",
	} {
		args = append(args, "--conf", setting)
	}
	cmd := exec.CommandContext(ctx, spark.Home+"/bin/spark-submit", append(args, filepath.Join(dir, "job.py"))...)
	cmd.Env, cmd.Err = l.EnvAs(ctx, submitter)
	cmd.Env = append(cmd.Env, "SPARK_HOME="+spark.Home, "SPARK_LOCAL_IP=127.0.0.1", "SPARK_SUBMIT_OPTS="+strings.Join(l.JVMFlags(), " "))
	return cmd
}
