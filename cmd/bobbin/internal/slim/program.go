package slim

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// unmapProgram lets go of the program's pages, most of which only its start has touched. They stay in the
// page cache for as long as the kernel likes, and those that are needed again are mapped again.
func unmapProgram() {
	maps, _ := os.ReadFile("/proc/self/smaps")
	for _, s := range unchanged(string(maps)) {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, s.start, s.end-s.start, unix.MADV_DONTNEED) // it is only for size
	}
}

type span struct{ start, end uintptr }

// unchanged returns the private, read-only mappings of files in which no page differs from the file's.
// A loader's relocations, or a debugger's breakpoints, would be lost with their pages.
func unchanged(smaps string) (spans []span) {
	var current span
	var isReadOnlyFile bool
	var anonymous string
	for line := range strings.Lines(smaps) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &current.start, &current.end)
			isReadOnlyFile = err == nil && (fields[1] == "r--p" || fields[1] == "r-xp") && len(fields) > 5 && fields[5][0] == '/'
		case fields[0] == "Anonymous:":
			anonymous = fields[1]
		case fields[0] == "Swap:" && isReadOnlyFile && anonymous == "0" && fields[1] == "0":
			spans = append(spans, current)
		}
	}
	return spans
}
