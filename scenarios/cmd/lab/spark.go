package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

//go:embed SparkBench.java
var sparkBenchSource []byte

// sparkCase is one executor's share of a shuffle.
type sparkCase struct {
	name                  string
	maps, reducers, bytes int
	// speed and memory are the targets, or zero.
	speed, memory float64
}

var sparkCases = []sparkCase{
	{name: "2 KiB", maps: 500, reducers: 100, bytes: 2 << 10, speed: 2, memory: 10},
	{name: "128 KiB", maps: 100, reducers: 40, bytes: 128 << 10, speed: 1, memory: 10},
	{name: "8 MiB", maps: 8, reducers: 10, bytes: 8 << 20, speed: 1, memory: 10},
	{name: "2 KiB of 20,000 maps", maps: 20_000, reducers: 4, bytes: 2 << 10},
}

const (
	sparkWarmUp, sparkRound = 10 * time.Second, 3 * time.Second
	// sparkHandler stands for Spark's own server in a comparison.
	sparkHandler lab.Daemon = "spark"
)

func benchSparkCommand() *cobra.Command {
	var rounds int
	cmd := &cobra.Command{
		Use:   "bench-spark",
		Short: "Measure Spark's shuffle, on Spark's own server and on Bobbin",
		Long:  "Measure Spark's shuffle, on Spark's own server and on Bobbin.\n\nIt fails if a target is missed.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			b := sparkBench{rounds: max(rounds, 1), result: newComparison()}
			b.result.rival, b.result.byRound = "Spark "+lab.SparkVersion, true
			if err := withLab(lab.Options{LogLevel: "WARN"}, func(l *lab.Lab) error { return b.run(cmd.Context(), l) }); err != nil {
				return err
			}
			return b.result.report("Fetches by five of Spark's clients")
		},
	}
	cmd.Flags().IntVar(&rounds, "rounds", 7, "how often each server has its turn in each case")
	return cmd
}

type sparkBench struct {
	rounds int
	result *comparison
}

// sparkServer is one of the two that are measured.
type sparkServer struct {
	name      lab.Daemon
	port      any
	processes []probe.Process
}

// run has both servers serve the same files, which lie in an application's directory on Bobbin.
func (b sparkBench) run(ctx context.Context, l *lab.Lab) error {
	port := l.SparePort()
	if _, err := startAlone(ctx, l, "-Dyarn.nodemanager.aux-services=spark_shuffle", "-Dspark.shuffle.service.port="+port); err != nil {
		return err
	}
	return withMaster(ctx, l, 0, func(m *master) error {
		id := m.ask("spark", "mkdir ../blocks")
		if id == nil {
			return nil
		}
		app := fmt.Sprintf("application_%.0f_%04.0f", id[0], id[1])
		dir := filepath.Join(l.Setting("yarn.nodemanager.local-dirs"), "usercache", submitter, "appcache", app, "blocks")
		defer os.RemoveAll(dir) // which could take a stopping node too long
		return withSpark(ctx, l, app, dir, func(client *master, _ probe.Process) error {
			progress("Writing the maps' outputs")
			for shuffle, c := range sparkCases {
				client.ask("write", shuffle, c.maps, c.reducers, c.bytes)
			}
			syscall.Sync()
			client.ask("describe")
			m.ask("spark", "exec 3<>/dev/tcp/127.0.0.1/"+port+" && cat ../blocks/registration >&3 && head -c 1 <&3")
			return withSpark(ctx, l, app, dir, func(server *master, jvm probe.Process) error {
				theirs := server.ask("serve")
				if theirs == nil {
					return nil
				}
				return b.measure(client, sparkServer{name: sparkHandler, port: int(theirs[0]), processes: []probe.Process{jvm}},
					sparkServer{name: lab.Bobbin, port: port, processes: ownProcesses(l, lab.Bobbin)})
			})
		})
	})
}

// measure gives the servers their turns one after the other, so that both meet the same noise.
func (b sparkBench) measure(client *master, servers ...sparkServer) (err error) {
	for shuffle, c := range sparkCases {
		progress("Timing blocks of " + c.name)
		fetch := func(from sparkServer, length time.Duration) samples {
			return client.ask("fetch", from.port, length.Milliseconds(), shuffle, c.maps, c.reducers, c.bytes)
		}
		for _, s := range servers {
			fetch(s, sparkWarmUp)
		}
		for range b.rounds {
			for _, s := range servers {
				before := s.processorTime()
				if answer := fetch(s, sparkRound); answer != nil {
					blocks, seconds := answer[0], answer[1]
					b.result.add(s.name, metric{name: c.name + ", MB/s", target: c.speed, isRate: true}, blocks*float64(c.bytes)/seconds/1e6)
					b.result.add(s.name, metric{name: c.name + ", its µs a block"}, float64((s.processorTime()-before).Microseconds())/blocks)
				}
				size, failure := s.sizeMiB()
				b.result.add(s.name, metric{name: c.name + ", its MiB", target: c.memory}, size)
				err = errors.Join(err, failure)
			}
		}
	}
	return err
}

func (s sparkServer) processorTime() (sum time.Duration) {
	for _, p := range s.processes {
		sum += p.ProcessorTime()
	}
	return sum
}

func (s sparkServer) sizeMiB() (sum float64, _ error) {
	for _, p := range s.processes {
		size, err := p.ProportionalKiB()
		if err != nil {
			return 0, err
		}
		sum += float64(size) / 1024
	}
	return sum, nil
}

// withSpark lends out a SparkBench, whose heap is as large as Java chooses, as a NodeManager's is.
func withSpark(ctx context.Context, l *lab.Lab, app, dir string, use func(*master, probe.Process) error) error {
	source := filepath.Join(l.Dir(), "SparkBench.java")
	spark, err := lab.InstallSpark()
	if err := errors.Join(err, os.WriteFile(source, sparkBenchSource, 0o644)); err != nil {
		return err
	}
	// The source is compiled apart, or the compiler would count as the server's memory.
	if output, err := exec.CommandContext(ctx, "javac", "-proc:none", "-cp", spark.ClassPath(), source).CombinedOutput(); err != nil {
		return fmt.Errorf("compile SparkBench: %w\n%s", err, output)
	}
	java := exec.CommandContext(ctx, "java", "--add-opens=java.base/java.nio=ALL-UNNAMED", "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
		"-Dio.netty.tryReflectionSetAccessible=true", "-cp", l.Dir()+":"+spark.ClassPath(), "SparkBench", app, dir)
	return converse(l, "SparkBench", java, func(m *master) error { return use(m, probe.Process(java.Process.Pid)) })
}
