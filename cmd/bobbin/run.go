package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"bobbin/adapters/linux"
	"bobbin/adapters/standalone"
	"bobbin/adapters/standalone/workload"
	"bobbin/cmd/bobbin/internal/wiring"
	"bobbin/domain"
	"bobbin/ports"
)

// audience is how an embedded node's run is shown.
type audience interface {
	ports.Observer
	console(id domain.ContainerID) (stdout, stderr io.Writer)
	// conclude reports once all containers have ended and the node has stopped.
	conclude() error
}

func newRun(s *site) *cobra.Command {
	var (
		command        workload.Command
		workloadFile   string
		stateDir       string
		memory, vcores string
		gpus           string
		https          httpsFlags
	)
	run := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARG...]",
		Short: "Run a command, or a workload, on a node of its own",
		Long: `Run containers on an embedded node, with no cluster and no set-up.

The command runs in a new working directory, as a pool user if you are root. Its
output is streamed, its exit code becomes Bobbin's, and nothing is left behind.
Long downloads show their progress. On a terminal, escape codes in the output
are spelt out; a pipe or a file gets every byte as it is.`,
		Example: `  bobbin run --user alice -- sh -c 'whoami; id -u'
  bobbin run --file count.py --file words.txt --archive env.tgz#env -- env/bin/python count.py words.txt
  bobbin run --image ./python.tar --file count.py -- python3 count.py
  bobbin run --https --file Master.java -- java Master.java
  bobbin run -f scenarios/workloads/two-submitters.yaml`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			command.Argv = args
			if command.Capacity, err = workload.ParseCapacity(memory, vcores, gpus); err != nil {
				return usageError{err}
			}
			applications, err := chooseWork(cmd, command, workloadFile)
			if err != nil {
				return err
			}
			config, err := s.load()
			if err != nil {
				return err
			}
			web, err := https.proxy(cmd, config, len(applications))
			if err != nil {
				return err
			}
			ctx := untilInterrupted()
			cluster, screen := standalone.New(time.Now(), applications), newScreen(ctx.Done(), workloadFile == "")
			var shown audience = passThrough{cluster: cluster, screen: screen}
			if workloadFile != "" {
				shown = newNarrator(cluster, screen)
			}
			node := wiring.Embedded{
				Config: config, StateDir: stateDir, Cluster: cluster, Proxy: web,
				Console: shown.console, Downloads: screen.downloads(), Observer: shown, Say: say,
			}
			if err := node.Run(ctx); err != nil {
				return err
			}
			return shown.conclude()
		},
	}
	flags := run.Flags()
	flags.SetInterspersed(false) // so that the command's own flags reach it even without "--"
	flags.StringVar(&command.User, "user", "", "submit as `NAME`, who needs no account (default: you)")
	flags.StringArrayVar(&command.Files, "file", nil, "put a file, directory or URL in the working directory, as `SRC[#NAME]`")
	flags.StringArrayVar(&command.Archives, "archive", nil, "unpack a .tar, .tar.gz, .tgz, .zip or .jar there, as `SRC[#NAME]`")
	flags.StringVar(&command.Image, "image", "", "run it in the image `REF`: a registry's, or the path of an OCI layout or of what \"docker save\" wrote")
	flags.StringVar(&memory, "memory", "", "limit its memory to `SIZE`, such as 512M or 2G")
	flags.StringVar(&vcores, "vcores", "", "give it `N` shares of a busy host's processors (default 1)")
	flags.StringVar(&gpus, "gpus", "", "give it `N` of the host's GPUs, and bar it from the others")
	flags.StringVarP(&workloadFile, "workload", "f", "", "run the applications that `FILE` lists")
	flags.StringVar(&stateDir, "state", "", "keep the node's state, logs and certificate authority in `DIR`")
	https.declare(run)
	return run
}

func chooseWork(cmd *cobra.Command, command workload.Command, workloadFile string) ([]workload.Application, error) {
	if workloadFile != "" {
		if len(command.Argv)+len(command.Files)+len(command.Archives)+len(command.Image) > 0 || slices.ContainsFunc([]string{"user", "memory", "vcores", "gpus"}, cmd.Flags().Changed) {
			return nil, usageError{errors.New("a workload file has its own users, commands and resources; give either -f or a command")}
		}
		return workload.Load(workloadFile)
	}
	if len(command.Argv) == 0 && command.Image == "" {
		return nil, usageError{errors.New("give a command after --, or a workload with -f")}
	}
	if !cmd.Flags().Changed("user") {
		command.User = cmp.Or(linux.Self().Name, fmt.Sprint("uid", os.Geteuid()))
	}
	dir, _ := os.Getwd() // without one, only absolute sources can be found
	app, err := command.Application(dir)
	return []workload.Application{app}, err
}
