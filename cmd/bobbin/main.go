// Bobbin is a YARN NodeManager.
package main

import (
	"bobbin/domain/inert"

	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/adapters/launcher"
	"bobbin/adapters/linux"
	"bobbin/adapters/settings"
	"bobbin/adapters/siteconf"
	"bobbin/cmd/bobbin/internal/wiring"
	"bobbin/domain"
)

const (
	statusFailure = 1
	statusUsage   = 2
	// statusDecommissioned is one after which the unit is not restarted.
	statusDecommissioned = 3
)

// exitStatusError is an error that has been reported already, or needs no report.
type exitStatusError int

func (s exitStatusError) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError is a mistake on the command line that cobra cannot see.
type usageError struct{ error }

func main() {
	linux.BecomeWorker()
	if linux.IsNode() {
		os.Exit(report(wiring.RunNode(build())))
	}
	os.Exit(execute(os.Args[1:]))
}

func execute(args []string) int {
	understood := false
	root := newRoot()
	root.SetArgs(withLongFlags(args))
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }
	command, err := root.ExecuteC()
	if err != nil && (!understood || errors.As(err, &usageError{})) {
		fmt.Fprintf(os.Stderr, "bobbin: %v\nSee '%s --help'.\n", inert.Text(err.Error()), command.CommandPath())
		return statusUsage
	}
	return report(err)
}

// withLongFlags gives the words that Hadoop's tool takes after one dash their second.
func withLongFlags(args []string) []string {
	if at := slices.Index(args, "bind"); at > 0 && slices.Contains(args[:at], "registry") {
		args = slices.Clone(args)
		for i := at; i < len(args); i++ {
			if slices.Contains([]string{"-inet", "-webui", "-rest", "-api"}, args[i]) {
				args[i] = "-" + args[i]
			}
		}
	}
	return args
}

func report(err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatusError](err); ok {
		return int(status)
	}
	if !errors.Is(err, wiring.ErrReported) {
		say(err.Error())
	}
	if domain.Decommissioned.Marks(err) {
		return statusDecommissioned
	}
	if node, ok := errors.AsType[*exec.ExitError](err); ok && errors.Is(err, wiring.ErrReported) && node.ExitCode() == statusDecommissioned {
		return statusDecommissioned
	}
	return statusFailure
}

func say(text string) { fmt.Fprintln(os.Stderr, "bobbin:", inert.Text(text)) }

// site is the flags that every command takes.
type site struct {
	dir       string
	overrides []string
}

func (s *site) load() (*siteconf.Config, error) {
	for _, override := range s.overrides {
		if key, _, ok := strings.Cut(override, "="); !ok || strings.TrimSpace(key) == "" {
			return nil, usageError{fmt.Errorf("-D takes key=value, not %q", override)}
		}
	}
	return settings.Load(s.dir, s.overrides)
}

func newRoot() *cobra.Command {
	root := group("bobbin", "A YARN NodeManager in one static binary")
	root.SilenceErrors, root.SilenceUsage = true, true
	s := &site{}
	root.PersistentFlags().StringVar(&s.dir, "conf", launcher.FindConfDir(), "read Hadoop's site files in `DIR`, in place of $HADOOP_CONF_DIR or $HADOOP_HOME/etc/hadoop")
	root.PersistentFlags().StringArrayVarP(&s.overrides, "define", "D", nil, "override a setting, as `key=value`")
	root.SetHelpCommand(newHelp())
	root.AddCommand(
		newServe(s), newStatus(s), newDrain(s), newRun(s), newPool(s), newCache(s), newTags(s), newExplain(s), newPS(s), newLogs(s), newExec(s),
		newConfig(s), newDoctor(s), newRegistry(s), newSim(), newVersion(),
	)
	document(root)
	return root
}

// group returns a command that only has others beneath it. By itself cobra would answer a wrong one with help and success.
func group(name, short string) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Args: cobra.ArbitraryArgs, RunE: func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.Join(command.Usage(), exitStatusError(statusUsage))
		}
		command.SuggestionsMinimumDistance = 2
		if similar := command.SuggestionsFor(args[0]); len(similar) > 0 {
			return usageError{fmt.Errorf("unknown command %q; did you mean %q?", args[0], similar[0])}
		}
		return usageError{fmt.Errorf("unknown command %q", args[0])}
	}}
}
