package warden

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestAStopSignalIsReadAsDockerReadsIt(t *testing.T) {
	for text, want := range map[string]unix.Signal{
		"15": unix.SIGTERM, "usr1": unix.SIGUSR1, "SIGQUIT": unix.SIGQUIT, "SIGRTMIN+3": 37, "RTMAX-1": 63, "RTMIN": 34,
		"": 0, "0": 0, "-9": 0, "65": 0, "RTMAX+1": 0, "SIGNONE": 0,
	} {
		if got := parseSignal(text); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}
