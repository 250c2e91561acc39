package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/cmd/bobbin/internal/manpage"
)

const overview = `Bobbin replaces Hadoop's NodeManager on a worker. It reads the same site files,
joins an unmodified ResourceManager, and can run each submitter's containers
under a uid from a pool.`

// document adds what describes the commands, once they are all there.
func document(root *cobra.Command) {
	root.Long = overview
	root.Example = `  bobbin run --user alice -- sh -c 'whoami; id -u'
  bobbin doctor --conf /etc/hadoop/conf
  bobbin serve --conf /etc/hadoop/conf`
	root.AddCommand(newCompletion(), newMan())
	_ = root.MarkPersistentFlagDirname("conf") // which exists
	borrowExamples(root)
}

// borrowExamples gives a group the first example of each of its commands.
func borrowExamples(group *cobra.Command) {
	var lines []string
	for _, command := range group.Commands() {
		borrowExamples(command)
		if first, _, _ := strings.Cut(command.Example, "\n"); first != "" {
			lines = append(lines, first)
		}
	}
	if group.Example == "" {
		group.Example = strings.Join(lines, "\n")
	}
}

func newCompletion() *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completions for bash, zsh or fish",
		Long:  "They complete commands, flags, and the ids and logs that the running node has.",
		Example: `  bobbin completion bash > /etc/bash_completion.d/bobbin
  bobbin completion zsh > "${fpath[1]}/_bobbin"
  bobbin completion fish > ~/.config/fish/completions/bobbin.fish`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE: func(command *cobra.Command, args []string) error {
			switch root, out := command.Root(), command.OutOrStdout(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			default:
				return usageError{fmt.Errorf("the shell must be bash, zsh or fish, not %q", args[0])}
			}
		},
	}
}

var appendices = []manpage.Section{
	{Title: "Environment", Terms: [][2]string{
		{"HADOOP_CONF_DIR", "The directory of the site files, unless --conf names one."},
		{"HADOOP_HOME", "Hadoop's installation, from which containers get their class path. Its etc/hadoop has the site files, unless HADOOP_CONF_DIR is set."},
	}},
	{Title: "Files", Terms: [][2]string{
		{"core-site.xml, yarn-site.xml", "Hadoop's settings, and Bobbin's own, whose keys start with \"bobbin.\"."},
		{"bobbin/", "The node's state, beneath yarn.nodemanager.recovery.dir."},
	}},
	{Title: "Exit status", Terms: [][2]string{
		{"0", "Success."},
		{"1", "Failure. \"bobbin run\" and \"bobbin exec\" exit as their commands did."},
		{"2", "Wrong usage."},
		{"3", "The ResourceManager has excluded the node of \"bobbin serve\", or shut it down."},
	}},
}

func newMan() *cobra.Command {
	return &cobra.Command{
		Use:     "man",
		Short:   "Print the manual page, bobbin(1), in roff",
		Example: "  bobbin man | man -l -",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := io.WriteString(command.OutOrStdout(), manpage.Roff(command.Root(), appendices...))
			return err
		},
	}
}
