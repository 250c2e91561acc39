package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func eachCommand(command *cobra.Command, visit func(*cobra.Command)) {
	visit(command)
	for _, child := range command.Commands() {
		eachCommand(child, visit)
	}
}

// callsIn returns the arguments that each line of an example gives to bobbin.
func callsIn(example string) (calls [][]string) {
	for line := range strings.Lines(strings.ReplaceAll(example, "\\\n", "")) {
		if _, call, found := strings.Cut(line, "bobbin "); found {
			for _, end := range []string{" | ", " > ", " # "} {
				call, _, _ = strings.Cut(call, end)
			}
			calls = append(calls, strings.Fields(call))
		}
	}
	return calls
}

func TestEveryCommandHasAnExampleThatItUnderstands(t *testing.T) {
	commands := func() *cobra.Command {
		root := newRoot()
		root.InitDefaultHelpCmd()
		return root
	}
	eachCommand(commands(), func(command *cobra.Command) {
		path, calls := command.CommandPath(), callsIn(command.Example)
		if command.Short == "" || len(calls) == 0 {
			t.Errorf("%s has no summary, or no example", path)
		}
		own := false
		for _, call := range calls {
			called, rest, err := commands().Find(withLongFlags(call))
			if err == nil {
				err = called.ParseFlags(rest)
			}
			if err != nil || called.HasSubCommands() {
				t.Errorf("%s has the example %q, which is wrong: %v", path, call, err)
			}
			own = own || strings.HasPrefix(called.CommandPath(), path)
		}
		if !own {
			t.Errorf("no example of %s calls it", path)
		}
	})
}
