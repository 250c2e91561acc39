package spark

import (
	"errors"
	"net"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"bobbin/adapters/services/spark/internal/blocks"
	"bobbin/adapters/services/spark/internal/wire"
	"bobbin/domain"
)

const (
	longestExecutorID = 256
	// longestDirs bounds all of an executor's paths together.
	longestDirs = 32 << 10
)

func (c *session) register(app application, executor string, r wire.Register) error {
	server, _ := c.visit.socket.LocalAddr().(*net.TCPAddr)
	client, _ := c.visit.socket.RemoteAddr().(*net.TCPAddr)
	own, err := c.node.Callers.CallsFrom(c.ctx, app.id, server.AddrPort(), client.AddrPort())
	if err != nil {
		return err
	}
	if !own {
		return wire.Security.Errorf("Only the containers of %s on this node can register its executors.", app.id)
	}
	if executor == "" || len(executor) > longestExecutorID || !utf8.ValidString(executor) {
		return wire.IllegalArgument.Errorf("An executor's id must be from 1 to %d bytes of UTF-8", longestExecutorID)
	}
	layout, err := layoutOf(r, app.id, c.node.LocalDirs)
	if err != nil {
		return err
	}
	err = c.executors.add(c.ctx, app, executor, layout)
	if refusal, is := errors.AsType[*domain.RefusalError](err); is && refusal.Reason != domain.RefusedNotReady {
		return wire.IllegalState.Errorf("%v", refusal)
	}
	return err
}

// layoutOf accepts only DISK/usercache/USER/appcache/APPLICATION/NAME. The warden derives all but the disk and the name anew.
func layoutOf(r wire.Register, app domain.AppID, disks []string) (blocks.Layout, error) {
	if len(r.Dirs) == 0 || r.Subdirs < 1 || len(strings.Join(r.Dirs, ",")) > longestDirs {
		return blocks.Layout{}, wire.IllegalArgument.Errorf("An executor needs directories of at most %d bytes together, and a subdirectory in each", longestDirs)
	}
	layout := blocks.Layout{Subdirs: r.Subdirs}
	for _, dir := range r.Dirs {
		const depth = 5
		names := strings.Split(path.Clean(dir), "/")
		above, own := names[:max(len(names)-depth, 0)], names[max(len(names)-depth, 0):]
		disk, isLocal := diskAt(path.Join("/", strings.Join(above, "/")), disks)
		if !isLocal || !path.IsAbs(dir) || len(above) == 0 {
			return blocks.Layout{}, wire.IllegalArgument.Errorf("localDirs entry is not under any of the service's local directories: %s", dir)
		}
		if own[0] != "usercache" || own[2] != "appcache" || own[3] != app.String() || !utf8.ValidString(dir) || strings.ContainsRune(dir, 0) {
			return blocks.Layout{}, wire.IllegalArgument.Errorf("localDirs entry is not within application %s's directory: %s", app, dir)
		}
		layout.Dirs = append(layout.Dirs, blocks.Dir{Disk: disk, Path: path.Clean(dir)})
	}
	return layout, nil
}

// diskAt knows a disk by its real path too, since executors resolve the links in the one that they are told.
func diskAt(dir string, disks []string) (string, bool) {
	if slices.Contains(disks, dir) {
		return dir, true
	}
	for _, disk := range disks {
		if resolved, _ := filepath.EvalSymlinks(disk); resolved == dir {
			return disk, true
		}
	}
	return "", false
}
