package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"bobbin/scenarios/internal/lab"
)

//go:embed LaunchBench.java
var launchBenchSource []byte

func launchBench(ctx context.Context, l *lab.Lab, args ...string) (*exec.Cmd, error) {
	source := filepath.Join(l.Dir(), "LaunchBench.java")
	return l.Command(ctx, submitter, source, args...), os.WriteFile(source, launchBenchSource, 0o644)
}

// master is a LaunchBench that takes requests.
type master struct {
	requests io.Writer
	answers  *json.Decoder
}

// withMaster lends out an application that has warmed up with so many launches, and then finishes it.
func withMaster(ctx context.Context, l *lab.Lab, warmUps string, use func(master) error) error {
	client, err := launchBench(ctx, l, warmUps, "-")
	if err != nil {
		return err
	}
	var complaints bytes.Buffer
	client.Stderr = &complaints
	requests, inErr := client.StdinPipe()
	answers, outErr := client.StdoutPipe()
	if err := errors.Join(inErr, outErr, client.Start()); err != nil {
		return err
	}
	err = use(master{requests: requests, answers: json.NewDecoder(answers)})
	if err = errors.Join(err, requests.Close(), client.Wait()); err != nil {
		return errors.Join(fmt.Errorf("LaunchBench: %w\n%s", err, complaints.Bytes()[max(0, complaints.Len()-4096):]), l.Check())
	}
	return nil
}

// ask returns the numbers that answer a request.
func (m master) ask(words ...any) (numbers []float64, _ error) {
	if _, err := fmt.Fprintln(m.requests, words...); err != nil {
		return nil, err
	}
	if err := m.answers.Decode(&numbers); err != nil {
		return nil, fmt.Errorf("read the answer to %v: %w", words, err)
	}
	return numbers, nil
}
