package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"bobbin/scenarios/internal/lab"
)

//go:embed LaunchBench.java
var launchBenchSource []byte

// master is a program in Java that takes requests. After one has failed it makes no more.
type master struct {
	requests io.Writer
	answers  *json.Decoder
	err      error
}

// withMaster lends out an application that has warmed up with so many launches, and then finishes it.
func withMaster(ctx context.Context, l *lab.Lab, warmUps int, use func(*master) error) error {
	source := filepath.Join(l.Dir(), "LaunchBench.java")
	if err := os.WriteFile(source, launchBenchSource, 0o644); err != nil {
		return err
	}
	return converse(l, "LaunchBench", l.Command(ctx, submitter, source, strconv.Itoa(warmUps)), use)
}

// converse starts a program, and ends its input after the use.
func converse(l *lab.Lab, name string, client *exec.Cmd, use func(*master) error) error {
	var complaints bytes.Buffer
	client.Stderr = &complaints
	requests, inErr := client.StdinPipe()
	answers, outErr := client.StdoutPipe()
	if err := errors.Join(inErr, outErr, client.Start()); err != nil {
		return err
	}
	m := &master{requests: requests, answers: json.NewDecoder(answers)}
	err := use(m)
	if err := errors.Join(err, m.err, requests.Close(), client.Wait()); err != nil {
		return errors.Join(fmt.Errorf("%s: %w\n%s", name, err, complaints.Bytes()[max(0, complaints.Len()-4096):]), l.Check())
	}
	return nil
}

// ask returns the numbers that answer a request, or none if it fails.
func (m *master) ask(words ...any) (numbers samples) {
	if m.err != nil {
		return nil
	}
	_, err := fmt.Fprintln(m.requests, words...)
	if err = cmp.Or(err, m.answers.Decode(&numbers)); err != nil {
		m.err = fmt.Errorf("ask for %v: %w", words, err)
	}
	return numbers
}
