package proc

import (
	"bytes"
	"os"
	"strconv"
	"time"
)

// Stat is where a process belongs, and what it uses.
type Stat struct {
	Parent, Group int
	// Born tells it from a later process with its pid.
	Born              int64
	Resident, Virtual int64
	// CPU includes the children that it has waited for.
	CPU time.Duration

	isDead bool
}

// tick is the unit of /proc's times on every architecture that Go supports.
const tick = 10 * time.Millisecond

// ReadStat returns zeros for a process that has gone.
func ReadStat(pid int) Stat {
	stat, _ := readStat(pid)
	return stat
}

func readStat(pid int) (Stat, error) {
	content, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := bytes.Fields(content[bytes.LastIndexByte(content, ')')+1:]) // the name before it may hold anything
	// field counts as proc(5) does.
	field := func(number int) (value int64) {
		if number-3 < len(fields) {
			value, _ = strconv.ParseInt(string(fields[number-3]), 10, 64)
		}
		return value
	}
	return Stat{
		Parent: int(field(4)), Group: int(field(5)),
		Born: field(22), Virtual: field(23), Resident: field(24) * int64(os.Getpagesize()),
		CPU:    time.Duration(field(14)+field(15)+field(16)+field(17)) * tick,
		isDead: len(fields) > 0 && bytes.ContainsAny(fields[0], "ZX") && field(20) <= 1, // its first thread may end before the others
	}, err
}
