package main

import (
	"cmp"
	"os"

	"bobbin/cmd/bobbin/internal/outlet"
)

// screen is this process's two outputs. They are one outlet if they lead to one file, which keeps their order.
type screen struct{ stdout, stderr *outlet.Outlet }

func newScreen(interrupted <-chan struct{}) screen {
	s := screen{stdout: outlet.New(os.Stdout, interrupted), stderr: outlet.New(os.Stderr, interrupted)}
	first, firstErr := os.Stdout.Stat()
	second, secondErr := os.Stderr.Stat()
	if firstErr == nil && secondErr == nil && os.SameFile(first, second) {
		s.stderr = s.stdout
	}
	return s
}

func (s screen) err() error { return cmp.Or(s.stdout.Err(), s.stderr.Err()) }
