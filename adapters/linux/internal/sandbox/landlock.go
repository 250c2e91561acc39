package sandbox

import (
	"cmp"
	"errors"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These versions of Landlock came with Linux 5.19, 6.2 and 6.12. The first of all lets no file move between directories.
const (
	landlockMoves     = 2
	landlockTruncates = 3
	landlockScopes    = 6
)

// landlockVersion is zero if the kernel lacks Landlock, or has it switched off.
var landlockVersion = sync.OnceValue(func() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
})

// ShowsLaterMounts reports whether a guarded view can have what the host mounts later, and yet keep it from being written.
func ShowsLaterMounts() bool { return landlockVersion() >= landlockMoves }

// guardWrites lets the thread's children write only in the view's own places. A mount that
// arrives from the host has the host's flags, whatever those of the mount beneath it.
func (v *View) guardWrites(scopes uint64) error {
	const toEntries = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
	toContent := uint64(unix.LANDLOCK_ACCESS_FS_WRITE_FILE)
	if landlockVersion() >= landlockTruncates {
		toContent |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	return restrict(unix.LandlockRulesetAttr{Handled_access_fs: toContent | toEntries, Scoped: scopes}, func(r ruleset) (err error) {
		for _, bind := range v.Binds {
			switch info, failure := bind.Source.Stat(); {
			case failure != nil:
				return failure
			case bind.lower != nil: // whose files are not its source's
				err = cmp.Or(err, r.allowPath(bind.Target, toContent|toEntries))
			case bind.Writable && info.IsDir():
				err = cmp.Or(err, r.allow(bind.Source, toContent|toEntries))
			case bind.Writable:
				err = cmp.Or(err, r.allow(bind.Source, toContent))
			}
		}
		return errors.Join(err,
			r.allowPath("/dev", toContent), r.allowPath("/proc", toContent),
			r.allowPath(SharedMemory, toContent|toEntries), r.allowQueues(toContent|toEntries))
	})
}

// CanScope reports whether the kernel can do what a view's Mute and a command's OwnSockets ask.
func CanScope() bool { return landlockVersion() >= landlockScopes }

// restrain comes last, since the thread can then mount nothing. It makes one ruleset: a second would let no file move between directories.
func (c *Command) restrain() error {
	var scopes uint64
	if c.View != nil && c.View.Mute && CanScope() {
		scopes |= unix.LANDLOCK_SCOPE_SIGNAL
	}
	if c.OwnSockets && CanScope() {
		scopes |= unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	switch {
	case c.View != nil && c.View.Guarded && ShowsLaterMounts():
		return c.View.guardWrites(scopes)
	case scopes != 0:
		return restrict(unix.LandlockRulesetAttr{Scoped: scopes}, func(ruleset) error { return nil })
	default:
		return nil
	}
}

type ruleset uintptr

// restrict denies the thread all that is handled, but for what the rules allow.
func restrict(handled unix.LandlockRulesetAttr, addRules func(ruleset) error) error {
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0) //nolint:gosec // the call has no wrapper
	if errno != 0 {
		return os.NewSyscallError("landlock_create_ruleset", errno)
	}
	defer unix.Close(int(fd))
	if err := addRules(ruleset(fd)); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return os.NewSyscallError("landlock_restrict_self", errno)
	}
	return nil
}

func (r ruleset) allow(top *os.File, rights uint64) error {
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(top.Fd())}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0) //nolint:gosec // likewise
	if errno != 0 {
		return &os.PathError{Op: "landlock_add_rule", Path: top.Name(), Err: errno}
	}
	return nil
}

func (r ruleset) allowPath(name string, rights uint64) error {
	top, err := os.OpenFile(name, unix.O_PATH, 0)
	if os.IsNotExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer top.Close()
	return r.allow(top, rights)
}

// allowQueues covers the POSIX queues of the thread's IPC namespace, which are files even where they have no path.
func (r ruleset) allowQueues(rights uint64) error {
	top, err := newMount("mqueue", nil)
	if errors.Is(err, unix.ENODEV) { // a kernel without them
		return nil
	} else if err != nil {
		return err
	}
	defer top.Close()
	return r.allow(top, rights)
}
