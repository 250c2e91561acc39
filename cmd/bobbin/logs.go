package main

import (
	"errors"
	"regexp"

	"github.com/spf13/cobra"

	"bobbin/adapters/control"
	"bobbin/cmd/bobbin/internal/logtail"
	"bobbin/cmd/bobbin/internal/view"
	"bobbin/domain"
)

func newLogs(s *site) *cobra.Command {
	q, printer, list := &inquiry{site: s}, &logtail.Printer{Say: say}, false
	command := q.withState(&cobra.Command{
		Use:   "logs [-f] ID [FILE]",
		Short: "Print or follow a container's logs",
		Long: `Print one of a container's logs, from the node's disks or, once it has been
aggregated, from where it has gone. Without a file's name, print all that the container
has written, each under its name. On a terminal, escape codes are spelt out.

` + aboutIDs,
		Example: `  bobbin logs 7_1_2 stderr
  bobbin logs -f --tail 20 container_1767225600000_0007_01_000002
  bobbin logs --list 7_1_2`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: q.completeLog,
		RunE: func(command *cobra.Command, args []string) (err error) {
			if list && (len(args) > 1 || printer.Follow || command.Flags().Changed("tail")) {
				return usageError{errors.New("--list takes only a container's id")}
			} else if printer.Lines < logtail.AllLines {
				return usageError{errors.New("--tail takes a number of lines, or -1 for all")}
			}
			if printer.Container, err = q.resolveContainer(command, args[0]); err != nil {
				return err
			}
			if list {
				return q.listLogs(command, printer.Container)
			}
			if printer.Node, err = q.client(); err != nil {
				return err
			}
			screen := newScreen(nil, false)
			printer.Name, printer.To = append(args, "")[1], screen.stdout
			return printer.Print(command.Context())
		},
	})
	flags := command.Flags()
	flags.BoolVarP(&printer.Follow, "follow", "f", false, "wait for what it writes, until it ends")
	flags.IntVarP(&printer.Lines, "tail", "n", logtail.AllLines, "begin with the last `N` lines of each file; -1 is all")
	flags.BoolVar(&list, "list", false, "list its files, and print none")
	return command
}

func (q *inquiry) resolveContainer(command *cobra.Command, text string) (domain.ContainerID, error) {
	subject, err := q.resolve(command, text, domain.KindContainer)
	id, _ := subject.Container()
	return id, err
}

func (q *inquiry) listLogs(command *cobra.Command, id domain.ContainerID) error {
	logs, err := put(command, q, control.Client.ListLogs, control.LogQuery{Container: id, Uploads: true})
	if err != nil {
		return err
	}
	return view.Text(command.OutOrStdout(), view.Logs(id, logs))
}

// completeLog offers only those of a tenant's names that mean nothing to a shell.
func (q *inquiry) completeLog(command *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) != 1 {
		return q.completeID(domain.KindContainer)(command, args, typed)
	}
	if id, err := q.resolveContainer(command, args[0]); err == nil {
		plain := regexp.MustCompile(`^\w[\w./-]*$`)
		logs, _ := put(command, q, control.Client.ListLogs, control.LogQuery{Container: id, Uploads: true})
		for _, log := range logs.Files {
			if plain.MatchString(log.Name) {
				names = append(names, log.Name)
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
