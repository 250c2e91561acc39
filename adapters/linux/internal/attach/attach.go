// Package attach lets jstack and jcmd on the host reach a JVM that has its own /tmp.
//
// A JVM answers on /tmp/.java_pidPID. Many releases of the tools look in its own /tmp only if it also has its own pids.
// So once a JVM has made that socket, the host's /tmp gets a link to it, for as long as the JVM lives.
package attach

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/proc"
)

const (
	prefix = ".java_pid"
	// delay spares short containers all of this. The tools wait ten seconds.
	delay = 500 * time.Millisecond
	// mostLinks bounds what one container can put in the host's /tmp.
	mostLinks = 64
)

// Container is one whose JVMs are to be reached.
type Container struct {
	// Tmp returns the path of its /tmp from the host.
	Tmp     func() string
	Members func() ([]int, error)
	Has     func(pid int) bool
}

// Relay watches containers. The zero value is ready for use.
type Relay struct {
	mutex   sync.Mutex
	inotify *os.File
	watches map[int]*watch
}

// watch is one container's. Its mutex is the relay's.
type watch struct {
	Container
	ctx     context.Context
	number  int // zero until it has begun
	tmp     string
	linked  map[int]bool
	linking sync.WaitGroup
}

// Watch goes on until it is stopped, which removes the container's links.
func (r *Relay) Watch(c Container) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	w := &watch{Container: c, ctx: ctx}
	timer := time.AfterFunc(delay, func() { r.begin(w) })
	return func() {
		cancel()
		if !timer.Stop() {
			r.end(w)
		}
	}
}

func (r *Relay) begin(w *watch) {
	w.tmp, w.linked = w.Tmp(), map[int]bool{}
	if r.add(w) { // and only then look, so that no socket comes in between
		r.linkAll(w)
	}
}

// add watches only for renames, by which a JVM gives its socket the name, and which are rare otherwise.
func (r *Relay) add(w *watch) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if w.ctx.Err() != nil {
		return false
	}
	if r.inotify == nil {
		fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
		if err != nil {
			return false
		}
		r.inotify, r.watches = os.NewFile(uintptr(fd), "inotify"), map[int]*watch{}
		go r.listen(r.inotify)
	}
	number, err := unix.InotifyAddWatch(int(r.inotify.Fd()), w.tmp, unix.IN_MOVED_TO|unix.IN_ONLYDIR)
	if err != nil || r.watches[number] != nil {
		return false
	}
	w.number, r.watches[number] = number, w
	return true
}

func (r *Relay) end(w *watch) {
	r.mutex.Lock()
	if r.watches[w.number] == w {
		delete(r.watches, w.number)
		_, _ = unix.InotifyRmWatch(int(r.inotify.Fd()), uint32(w.number)) // it may have gone with its directory
		if len(r.watches) == 0 {
			go r.inotify.Close() // which can take milliseconds
			r.inotify = nil
		}
	}
	r.mutex.Unlock()
	w.linking.Wait()
}

// listen pauses after each batch, so that a tenant cannot keep root busy.
func (r *Relay) listen(inotify *os.File) {
	const pause = 50 * time.Millisecond
	for buffer := make([]byte, 16<<10); ; time.Sleep(pause) {
		n, err := inotify.Read(buffer)
		if err != nil {
			return
		}
		for _, w := range r.concerned(buffer[:n]) {
			r.linkAll(w)
		}
	}
}

// concerned returns the watches that may have a new socket. Once the kernel has dropped events, any may.
func (r *Relay) concerned(events []byte) map[int]*watch {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	found := map[int]*watch{}
	for len(events) >= unix.SizeofInotifyEvent {
		var event unix.InotifyEvent
		_, _ = binary.Decode(events, binary.NativeEndian, &event) // there are enough bytes
		name := events[unix.SizeofInotifyEvent:][:event.Len]
		events = events[unix.SizeofInotifyEvent+len(name):]
		if event.Mask&unix.IN_Q_OVERFLOW != 0 {
			return maps.Clone(r.watches)
		}
		if w := r.watches[int(event.Wd)]; w != nil && bytes.HasPrefix(name, []byte(prefix)) {
			found[w.number] = w
		}
	}
	return found
}

func (r *Relay) linkAll(w *watch) {
	pids, _ := w.Members()
	for _, pid := range pids {
		if info, err := os.Lstat(fmt.Sprint(w.tmp, "/", prefix, pid)); err == nil && info.Mode().Type() == os.ModeSocket {
			r.link(w, pid)
		}
	}
}

func (r *Relay) link(w *watch, pid int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if w.ctx.Err() != nil || w.linked[pid] || len(w.linked) == mostLinks {
		return
	}
	w.linked[pid] = true
	w.linking.Go(func() {
		holdLink(w, pid)
		r.mutex.Lock()
		defer r.mutex.Unlock()
		delete(w.linked, pid)
	})
}

func holdLink(w *watch, pid int) {
	jvm, _ := proc.Open(pid, w.Has)
	if jvm == nil {
		return
	}
	defer jvm.Close()
	name, target := linkOf(pid)
	_ = unix.Unlink(name) // as a JVM would, since it is of an earlier process with the pid
	if unix.Symlink(target, name) == nil {
		_ = jvm.Wait(w.ctx)
		_ = unix.Unlink(name)
	}
}

// linkOf leads through /proc, which lets only root and the JVM's own uid pass.
func linkOf(pid int) (name, target string) {
	name = fmt.Sprint("/tmp/", prefix, pid)
	return name, fmt.Sprint("/proc/", pid, "/root", name)
}

// Sweep removes the links that a crash has left, and that lead nowhere by now.
func Sweep() {
	names, _ := filepath.Glob("/tmp/" + prefix + "*")
	for _, name := range names {
		pid, _ := strconv.Atoi(strings.TrimPrefix(filepath.Base(name), prefix))
		_, ours := linkOf(pid)
		if target, _ := os.Readlink(name); target == ours && unix.Access(name, unix.F_OK) != nil {
			_ = unix.Unlink(name)
		}
	}
}

// Close follows the end of all watches.
func (r *Relay) Close() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.inotify != nil {
		r.inotify.Close()
	}
}
