package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"

	"bobbin/adapters/linux"
)

var cpuModel = regexp.MustCompile(`model name\s*: .*`)

func describeHardware() string {
	processors, _ := os.ReadFile("/proc/cpuinfo")
	kernel, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	_, model, _ := strings.Cut(cpuModel.FindString(string(processors)), ": ")
	return fmt.Sprintf("%d CPUs (%s), %d MiB, Linux %s", runtime.NumCPU(), model, linux.NewMeter().Size().MemoryMB, strings.TrimSpace(string(kernel)))
}
