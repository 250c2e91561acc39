package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/script"
)

// initProgram is that of the host's shell, which has been loaded before the image becomes its root, and so runs none of the image's code.
//
// The shell is the first process of its pid namespace, and stays for as long as there is another. Its subshell is the command's
// parent, and does as any container's: it writes its pid, and then the exit code, to descriptor 3. It asks on descriptor 5
// what that pid is on the host, and is told once the root is ready. Nothing ever comes on descriptor 6.
const initProgram = `{
trap : HUP INT QUIT TERM USR1 USR2
exec 4>&2 2>/dev/null </dev/null
(
trap : HUP INT QUIT TERM USR1 USR2
echo >&5 && read -r bobbin_pid <&5 && echo "$bobbin_pid" >&3 || exit
(
exec 2>&4 3>&- 4>&- 5>&- 6>&- 7>&- </dev/null
%s
)
echo $? >&3
)
exec 5>&-
while kill -s 0 -- -1; do read -r bobbin_never <&6; done
exit
}
`

// program returns what the shell reads from its input, where no other process can see the variables.
func (r *Root) program() string {
	var files unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &files) // which cannot fail
	lines := []string{fmt.Sprint("ulimit -S -n ", files.Max), "cd -- " + script.Quote(r.Dir) + " || exit", "unset OLDPWD"}
	var odd []string
	for _, variable := range r.Env {
		if name, _, _ := strings.Cut(variable, "="); script.IsIdentifier(name) {
			lines = append(lines, "command export "+script.Quote(variable))
		} else if strings.Index(variable, "=") > 0 {
			odd = append(odd, variable)
		}
	}
	argv := r.Argv
	if len(odd) > 0 { // names that no shell can set
		argv = slices.Concat([]string{"env", "--"}, odd, argv)
	}
	command := "exec"
	for _, argument := range argv {
		command += " " + script.Quote(argument)
	}
	return fmt.Sprintf(initProgram, strings.Join(append(lines, command), "\n"))
}

// ErrNoImages is for a kernel that lacks what [CanDetach] tries.
var ErrNoImages = errors.New("containers in images need Linux 5.12 or later, and this kernel has no mount_setattr")

// startInRoot returns the command's parent. The command's Path must be a shell, and its Files those of a container's parent.
func (t Thread) startInRoot(command Command) (*proc.Process, error) {
	if !CanDetach() {
		return nil, ErrNoImages
	}
	r := command.Root
	trees, err := r.detach()
	defer closeTrees(trees)
	if err != nil {
		return nil, err
	}
	line, err := connect(&command)
	defer line.close()
	if err == nil {
		err = r.unshare()
	}
	if err == nil {
		err = t.Disown(true)
	}
	if err != nil {
		return nil, err
	}
	command.Args, command.Dir = slices.Insert(slices.Clone(command.Args), 1, "-s"), "/"
	first, err := t.fork(command)
	if err != nil {
		return nil, err
	}
	go func() {
		defer first.Close()
		_ = first.Wait(context.Background()) // fails only when cancelled
	}()
	line.closeTheirs()

	unix.Umask(0o022)
	f := furnisher{thread: t, tenant: *command.Owner}
	if f.root, err = r.mountOverlay(); err != nil {
		return nil, err
	}
	defer f.root.Close()
	if err := f.furnish(r, trees); err != nil {
		return nil, err
	}
	return line.release(func() error { return pivot(f.root) })
}

// line is the way to a shell that waits for its root. Once that is closed without a word, the shell ends.
type line struct {
	ours   *os.File
	theirs []*os.File
}

// connect gives the command its program and the descriptors from 5 on.
func connect(command *Command) (*line, error) {
	l := &line{}
	keep := func(fd int) *os.File {
		l.theirs = append(l.theirs, os.NewFile(uintptr(fd), "init"))
		return l.theirs[len(l.theirs)-1]
	}
	text, err := unix.MemfdCreate("init", unix.MFD_CLOEXEC)
	if err != nil {
		return l, err
	}
	program := keep(text)
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return l, err
	}
	l.ours = os.NewFile(uintptr(pair[0]), "init")
	asking := keep(pair[1])
	var never [2]int
	if err := unix.Pipe2(never[:], unix.O_CLOEXEC); err != nil {
		return l, err
	}
	command.Files = slices.Concat([]*os.File{program}, command.Files[1:], []*os.File{asking, keep(never[0]), keep(never[1])})
	_, err = program.WriteAt([]byte(command.Root.program()), 0)
	patience := unix.Timeval{Sec: 30} // another container of the uid can stop the shell
	return l, cmp.Or(err, unix.SetsockoptInt(pair[0], unix.SOL_SOCKET, unix.SO_PASSCRED, 1),
		unix.SetsockoptTimeval(pair[0], unix.SOL_SOCKET, unix.SO_RCVTIMEO, &patience))
}

func (l *line) closeTheirs() {
	for _, file := range l.theirs {
		file.Close()
	}
	l.theirs = nil
}

func (l *line) close() {
	l.closeTheirs()
	l.ours.Close()
}

// release waits until the command's parent has asked, and so needs nothing more of the host. It answers after last.
func (l *line) release(last func() error) (*proc.Process, error) {
	pid, err := l.asker()
	if err != nil {
		return nil, fmt.Errorf("the container's first process has not answered: %w", err)
	}
	parent, err := proc.Open(pid, func(int) bool { return true })
	if parent == nil {
		return nil, cmp.Or(err, errors.New("the container's first process has ended"))
	}
	if err = last(); err == nil {
		_, err = fmt.Fprintln(l.ours, pid)
	}
	if err != nil {
		parent.Close()
		return nil, err
	}
	return parent, nil
}

// asker has the kernel say who has written.
func (l *line) asker() (int, error) {
	control := make([]byte, unix.CmsgSpace(unix.SizeofUcred))
	for {
		n, length, _, _, err := unix.Recvmsg(int(l.ours.Fd()), make([]byte, 1), control, 0)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		messages, _ := unix.ParseSocketControlMessage(control[:max(length, 0)])
		if n != 1 || len(messages) != 1 {
			return 0, cmp.Or(err, errors.New("it has ended"))
		}
		sender, err := unix.ParseUnixCredentials(&messages[0])
		if err != nil {
			return 0, err
		}
		return int(sender.Pid), nil
	}
}
