package main

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"bobbin/scenarios/internal/lab"
)

//go:embed RecoveryBench.java
var recoveryBenchSource []byte

// sleepers is one run of RecoveryBench.java.
type sleepers struct {
	java       *exec.Cmd
	input      io.WriteCloser
	output     *bufio.Scanner
	complaints bytes.Buffer
}

func startSleepers(ctx context.Context, l *lab.Lab, containers int) (_ *sleepers, err error) {
	source := filepath.Join(l.Dir(), "RecoveryBench.java")
	if err := os.WriteFile(source, recoveryBenchSource, 0o644); err != nil {
		return nil, err
	}
	s := &sleepers{java: l.Command(ctx, submitter, source, strconv.Itoa(containers))}
	s.java.Stderr = &s.complaints
	if s.input, err = s.java.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := s.java.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.output = bufio.NewScanner(output)
	return s, s.java.Start()
}

func (s *sleepers) expect(word string) error {
	if s.output.Scan(); s.output.Text() != word {
		return fmt.Errorf("RecoveryBench printed %q in place of %q", s.output.Text(), word)
	}
	return nil
}

// watchForRestart returns once the client has found the node down, and is asking again and again.
func (s *sleepers) watchForRestart() error {
	if _, err := fmt.Fprintln(s.input); err != nil {
		return err
	}
	return s.expect("down")
}

// finish fails unless every container then exits with 0.
func (s *sleepers) finish() error {
	s.input.Close()
	if err := s.java.Wait(); err != nil {
		return fmt.Errorf("RecoveryBench: %w\n%s", err, s.complaints.Bytes()[max(0, s.complaints.Len()-4096):])
	}
	return nil
}
