package warden

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/proc"
)

// stopSignalSuffix ends the name of a link that only a container in an image has. Its target is the number of the signal that stops that.
const stopSignalSuffix = ".stop-signal"

func (c container) stopSignalPath() string {
	return path.Join(uidName(c.Tenant.UID), c.Container.String()+stopSignalSuffix)
}

func (c container) noteImage(stopSignal string) error {
	signal := parseSignal(cmp.Or(stopSignal, "TERM"))
	if signal == 0 {
		return fmt.Errorf("the image's StopSignal is %.40q, which is no signal", stopSignal)
	}
	err := c.warden.records.Symlink(strconv.Itoa(int(signal)), c.stopSignalPath(), privateMode)
	return unless(isTaken, err)
}

// parseSignal reads what Docker does, such as 15, TERM or SIGRTMIN+3. It returns zero for anything else.
func parseSignal(text string) unix.Signal {
	const firstRealTime, last = 34, 64
	name := strings.TrimPrefix(strings.ToUpper(text), "SIG")
	base := 0
	if rest, found := strings.CutPrefix(name, "RTMIN"); found {
		base, name = firstRealTime, cmp.Or(rest, "0")
	} else if rest, found := strings.CutPrefix(name, "RTMAX"); found {
		base, name = last, cmp.Or(rest, "0")
	}
	if number, err := strconv.Atoi(name); err == nil && base+number > 0 && base+number <= last {
		return unix.Signal(base + number)
	}
	return unix.SignalNum("SIG" + name)
}

// stopSignal returns zero for a container on the host.
func (c container) stopSignal() unix.Signal {
	target, _ := c.warden.records.Readlink(c.stopSignalPath())
	return parseSignal(target)
}

// endInit follows the end of a command in an image. The first process of its pid namespace is no leftover, and goes once it
// is alone. None outlives that one, so the last is always it. If this is to be patient, it waits for the others.
func (c container) endInit(ctx context.Context, patient bool) error {
	group := c.processes()
	return proc.Poll(ctx, func() (bool, error) {
		pids, err := group.members()
		if err != nil || len(pids) > 1 {
			return !patient, err
		}
		if len(pids) == 1 {
			err = proc.Signal(pids, unix.SIGKILL, group.has)
		}
		return true, cmp.Or(err, outwait(ctx, group))
	})
}
