package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const referencePage = "../../docs/reference/commands.md"

var update = flag.Bool("update", false, "write docs/reference/commands.md again")

func TestTheManualHasEachCommand(t *testing.T) {
	root := newRoot()
	page := "# Commands\n\nThis page is made from the commands' own help. [Exit statuses](exit-statuses.md#of-the-bobbin-command) has theirs. Every command takes these flags:\n"
	page += flagTable(root.PersistentFlags())
	eachCommand(root, func(command *cobra.Command) {
		if command != root && command.IsAvailableCommand() {
			page += describeCommand(command)
		}
	})
	if *update {
		if err := os.WriteFile(referencePage, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	written, err := os.ReadFile(referencePage)
	if diff := cmp.Diff(string(written), page); err != nil || diff != "" {
		t.Errorf("run \".ci/task traces\" to write the page again (-docs +code): %v\n%s", err, diff)
	}
}

func describeCommand(command *cobra.Command) string {
	text := fmt.Sprintf("\n## `%s %s`\n\n%s.\n", command.Parent().CommandPath(), command.Use, command.Short)
	text += flagTable(command.LocalFlags())
	if command.HasSubCommands() {
		return text
	}
	example := strings.ReplaceAll("\n"+strings.TrimRight(command.Example, "\n"), "\n  ", "\n")
	return text + "\n```sh" + example + "\n```\n"
}

func flagTable(flags *pflag.FlagSet) string {
	var rows string
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden || f.Name == "help" {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		name := "`" + strings.TrimSpace("--"+f.Name+" "+value) + "`"
		if f.Shorthand != "" {
			name = "`-" + f.Shorthand + "`, " + name
		}
		rows += fmt.Sprintf("| %s | %s |\n", name, strings.ToUpper(usage[:1])+strings.ReplaceAll(usage[1:], "|", `\|`))
	})
	if rows == "" {
		return ""
	}
	return "\n| Flag | Means |\n|---|---|\n" + rows
}
