package warden

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/domain"
)

// etcArea has the own /etc of each uid that needs one. It is in memory, where no disk and no cleaner can take it from those who run.
const etcArea = claimDir + "/etc"

// etcDirs remembers what each was made from. They are made once, since each has some hundred links.
type etcDirs struct {
	mutex  sync.Mutex
	madeOf map[string]etcSource
}

// etcSource is all that one is made from.
type etcSource struct {
	lines map[string]string
	// changed has when each of the host's directories and files last did.
	changed map[string]unix.Timespec
}

// clockTick is longer than any by which the kernel stamps a change. Another within it could have the same time.
const clockTick = time.Second

func lookAtEtc(lines map[string]string) (source etcSource, isSettled bool) {
	source, isSettled = etcSource{lines: lines, changed: map[string]unix.Timespec{}}, true
	names := []string{"/", "/etc"}
	for file := range lines {
		names = append(names, "/etc/"+file)
	}
	for _, name := range names {
		var stat unix.Stat_t
		err := unix.Stat(name, &stat)
		source.changed[name] = stat.Ctim
		isSettled = isSettled && err == nil && time.Since(time.Unix(stat.Ctim.Unix())) > clockTick
	}
	return source, isSettled
}

// etcName is a lease's uid. Any other account may be several nodes', each with its own lines.
func etcName(lease domain.UID, lines map[string]string) string {
	if lease != 0 {
		return uidName(lease)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(lines["passwd"])))
}

// openEtc returns an /etc whose files have these lines before the host's. Without lines it returns nil.
func (t *tenancy) openEtc(lines map[string]string) (*os.File, error) {
	if len(lines) == 0 {
		return nil, nil
	}
	t.etc.mutex.Lock()
	defer t.etc.mutex.Unlock()
	name := etcName(t.uid, lines)
	source, isSettled := lookAtEtc(lines)
	if last := t.etc.madeOf[name]; !maps.Equal(last.lines, lines) || !maps.Equal(last.changed, source.changed) {
		delete(t.etc.madeOf, name)
		if err := fillEtc(name, lines); err != nil {
			return nil, fmt.Errorf("give the container its own /etc: %w", err)
		}
		if isSettled {
			t.etc.madeOf[name] = source
		}
	}
	return os.Open(path.Join(etcArea, name))
}

func (t *tenancy) removeEtc() error {
	clear(t.etc.madeOf)
	return os.RemoveAll(path.Join(etcArea, uidName(t.uid)))
}

func fillEtc(name string, lines map[string]string) error {
	files := map[string][]byte{}
	for file, first := range lines {
		hosts, err := os.ReadFile("/etc/" + file)
		if err != nil {
			return err
		}
		files[file] = append([]byte(first), hosts...) // so a name leads to this uid even if the host has the name too
	}
	if err := cmp.Or(os.MkdirAll(claimDir, 0o711), os.MkdirAll(etcArea, privateMode)); err != nil {
		return err
	}
	area, err := safefs.Open(etcArea)
	if err != nil {
		return err
	}
	defer area.Close()
	dir, err := area.EnsureOwned(name, safefs.Owner{}, nodeDirMode)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := unix.Flock(int(dir.File().Fd()), unix.LOCK_EX); err != nil { // against another node
		return err
	}
	defer unix.Flock(int(dir.File().Fd()), unix.LOCK_UN) //nolint:errcheck // a fork meanwhile would keep it
	return sandbox.FillEtc(dir, files)
}
