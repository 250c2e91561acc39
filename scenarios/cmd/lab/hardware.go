package main

import (
	"fmt"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

// describeHardware leaves out whatever the host does not tell.
func describeHardware() string {
	facts := []string{fmt.Sprintf("%d CPUs (%s)", runtime.NumCPU(), cpuModel())}
	var system unix.Sysinfo_t
	if unix.Sysinfo(&system) == nil {
		facts = append(facts, fmt.Sprintf("%.0f GiB", float64(system.Totalram)*float64(system.Unit)/(1<<30)))
	}
	var kernel unix.Utsname
	if unix.Uname(&kernel) == nil {
		facts = append(facts, "Linux "+unix.ByteSliceToString(kernel.Release[:]))
	}
	return strings.Join(facts, ", ")
}

func cpuModel() string {
	if info, err := os.ReadFile("/proc/cpuinfo"); err == nil {
		for line := range strings.Lines(string(info)) {
			if field, value, _ := strings.Cut(line, ":"); strings.TrimSpace(field) == "model name" {
				return strings.TrimSpace(value)
			}
		}
	}
	return runtime.GOARCH
}
