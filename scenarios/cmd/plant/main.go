// Plant proves that the simulator catches bugs. It plants one at a time in the core, and sweeps seeds until one fails.
//
// Usage, from the top of the repository:
//
//	go run ./scenarios/cmd/plant [NAME...]
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bobbin/scenarios/internal/mutant"
)

// patience is the time within which a sweep must find each bug.
const patience = 60 * time.Second

// finding is what the probe prints.
type finding struct {
	Seeds   uint64
	Seconds float64
	Rule    string
	// Lines is the length of the shrunk scenario.
	Lines int
	// KeptFails says whether the scenario that was kept for the bug fails too.
	KeptFails bool
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "plant:", err)
		os.Exit(1)
	}
}

func run(names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(bugs, func(b bug) bool { return b.name == name }) {
			return fmt.Errorf("no bug is called %q", name)
		}
	}
	dir, err := os.MkdirTemp("", "bobbin-plant-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	const row = "%-42s %7v %8v  %-10v %v\n"
	fmt.Printf(row, "bug", "seeds", "seconds", "rule", "lines after shrinking")
	tried, missed := 0, 0
	for _, b := range bugs {
		if len(names) > 0 && !slices.Contains(names, b.name) {
			continue
		}
		tried++
		found, err := hunt(dir, b)
		if err != nil {
			missed++
			fmt.Printf("%-42s MISSED: %v\n", b.name, err)
			continue
		}
		fmt.Printf(row, b.name, found.Seeds, fmt.Sprintf("%.2f", found.Seconds), found.Rule, found.Lines)
	}
	fmt.Printf("%d of %d bugs found, each within %s\n", tried-missed, tried, patience)
	if missed > 0 {
		return errors.New("the simulator missed a bug")
	}
	return nil
}

func hunt(dir string, b bug) (found finding, err error) {
	source, err := b.plant(".")
	if err == nil {
		err = mutant.Build(dir, "./scenarios/cmd/plant/probe", map[string][]byte{b.file: []byte(source)})
	}
	if err != nil {
		return found, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*patience) // shrinking takes time too
	defer cancel()
	command := exec.CommandContext(ctx, filepath.Join(dir, "probe"), patience.String(), b.kept)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err == nil {
		err = json.Unmarshal(output, &found)
	}
	switch {
	case err != nil:
		return found, err
	case found.Rule == "":
		return found, fmt.Errorf("%d seeds passed", found.Seeds)
	case b.kept != "" && !found.KeptFails:
		return found, fmt.Errorf("%s passes with the bug", b.kept)
	}
	return found, nil
}

// plant returns the bug's file with the bug in it.
func (b bug) plant(root string) (string, error) {
	source, err := os.ReadFile(filepath.Join(root, b.file))
	if err != nil {
		return "", err
	}
	if count := strings.Count(string(source), b.right); count != 1 {
		return "", fmt.Errorf("%s has %q %d times, not once", b.file, b.right, count)
	}
	return strings.Replace(string(source), b.right, b.wrong, 1), nil
}
