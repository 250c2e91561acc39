// Prune measures how sharp the simulator's checkers are. It deletes statements from the core, one at a time and at
// random, and counts how many deletions are noticed.
//
// Usage, from the top of the repository:
//
//	go run ./scenarios/cmd/prune [-count 100] [-seed N]
package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"bobbin/scenarios/internal/mutant"
)

const (
	core = "domain/core"
	// wantedPercent of the deletions must be noticed.
	wantedPercent = 92
	// crashed is the exit code of a Go program that panics, or runs out of memory or stack.
	crashed = 2
)

const switchFile = `package core

import (
	"os"
	"strconv"
)

var deleted, _ = strconv.Atoi(os.Getenv("BOBBIN_DELETED"))
`

func main() {
	count := flag.Int("count", 100, "how many statements to delete")
	seed := flag.Uint64("seed", rand.Uint64(), "chooses them")
	flag.Parse()
	if err := run(*count, *seed); err != nil {
		fmt.Fprintln(os.Stderr, "prune:", err)
		os.Exit(1)
	}
}

func run(count int, seed uint64) error {
	dir, err := os.MkdirTemp("", "bobbin-prune-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	statements, err := build(dir)
	if err != nil {
		return err
	}
	if witness, err := judge(dir, 0); witness != "" || err != nil {
		return errors.Join(fmt.Errorf("the judge fails with nothing deleted: %s", witness), err)
	}
	count, noticed := min(count, len(statements)), 0
	for _, at := range rand.New(rand.NewPCG(seed, 0)).Perm(len(statements))[:count] {
		switch witness, err := judge(dir, at+1); {
		case err != nil:
			return fmt.Errorf("%s: %w", statements[at], err)
		case witness == "":
			fmt.Printf("MISSED   %s\n", statements[at])
		default:
			noticed++
			fmt.Printf("noticed  %s (%s)\n", statements[at], witness)
		}
	}
	fmt.Printf("%d of %d deletions were noticed, among %d statements with -seed %d\n", noticed, count, len(statements), seed)
	if 100*noticed < wantedPercent*count {
		return fmt.Errorf("that is fewer than %d%%", wantedPercent)
	}
	return nil
}

// build leaves the judge in a folder, and returns the statements. Their numbers start at 1.
func build(dir string) (all []statement, err error) {
	files, err := filepath.Glob(core + "/*.go")
	if err != nil {
		return nil, err
	}
	sources := map[string][]byte{core + "/deleted.go": []byte(switchFile)}
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		source, readErr := os.ReadFile(file)
		statements, parseErr := statementsOf(file, source)
		if err := errors.Join(readErr, parseErr); err != nil {
			return nil, err
		}
		sources[file] = withSwitches(source, statements, len(all)+1)
		all = append(all, statements...)
	}
	return all, mutant.Build(dir, "./scenarios/cmd/prune/judge", sources)
}

// judge returns what notices that a statement is missing, or nothing.
func judge(dir string, number int) (witness string, err error) {
	command := exec.Command(filepath.Join(dir, "judge"))
	command.Env = append(os.Environ(), fmt.Sprint("BOBBIN_DELETED=", number))
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == crashed {
		cause, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return cause, nil
	}
	return string(output), err
}
