package fetch_test

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"

	"bobbin/adapters/fetch"
	"bobbin/domain"
)

func publicRequest(path string) fetch.Request {
	request := requestFor(path, domain.File)
	request.Visibility = domain.Public
	return request
}

func TestFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a b%20#?雪")
	check(t, os.WriteFile(path, []byte("hello"), 0o600))
	for _, scheme := range []string{"file", "FILE", ""} {
		request := requestFor(path, domain.File)
		request.Source.Scheme = scheme
		got := run(t, request)
		got.wantTree(t, listing{".": "hello"})
		if got.size != 5 {
			t.Errorf("got %d bytes, want 5", got.size)
		}
	}
}

func TestLargeFileIsStreamed(t *testing.T) {
	const size = 64 << 20
	dir := t.TempDir()
	shell(t, dir, fmt.Sprintf("truncate -s %d large", size))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := run(t, requestFor(filepath.Join(dir, "large"), domain.File))
	runtime.ReadMemStats(&after)
	check(t, got.err)
	if allocated := after.TotalAlloc - before.TotalAlloc; got.size != size || allocated > size/16 {
		t.Errorf("fetched %d bytes and allocated %d", got.size, allocated)
	}
}

func TestDirectory(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, `mkdir -p src.zip/d/empty other; echo 1 > src.zip/d/f; echo 2 > other/g
		ln -s ../other src.zip/linked; ln -s gone src.zip/dangling`)
	source := filepath.Join(dir, "src.zip")
	run(t, requestFor(source, domain.Archive)).wantTree(t,
		listing{"d": isDir, "d/empty": isDir, "d/f": "1\n", "linked": isDir, "linked/g": "2\n"})

	shell(t, source, "ln -s .. d/loop")
	run(t, requestFor(source, domain.File)).wantError(t, "d/loop", "a loop of links")
}

func TestModesIgnoreTheUmask(t *testing.T) {
	dir := publicDir(t)
	shell(t, dir, "mkdir -p src/d; touch src/d/f; chmod 4755 src/d/f; tar -cf a.tar src/d/f")
	fetcher := fetch.New(fetch.Options{})
	for visibility, want := range map[domain.Visibility][2]fs.FileMode{
		domain.Public: {0o755, 0o555}, domain.Private: {0o700, 0o500}, domain.Application: {0o700, 0o500},
	} {
		for name, file := range map[string]string{"src": "src/d/f", "a.tar": "a.tar/src/d/f"} {
			request := requestFor(filepath.Join(dir, name), domain.Archive)
			request.Visibility = visibility
			root, err := os.OpenRoot(t.TempDir())
			check(t, err)
			umask := syscall.Umask(0o777)
			_, err = fetcher.Fetch(t.Context(), root, request)
			syscall.Umask(umask)
			check(t, err)
			check(t, root.Close())
			if mode := lstat(t, root.Name(), file).Mode(); mode != want[1] {
				t.Errorf("%s %s has mode %v", visibility, file, mode)
			}
			for above := filepath.Dir(file); above != "."; above = filepath.Dir(above) {
				if mode := lstat(t, root.Name(), above).Mode(); mode != fs.ModeDir|want[0] {
					t.Errorf("%s %s has mode %v", visibility, above, mode)
				}
			}
		}
	}
}

func TestSpecialFilesAreRefused(t *testing.T) {
	dir := publicDir(t)
	shell(t, dir, "mkfifo fifo; mkdir holder; mkfifo holder/fifo")
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(dir, "socket"))
	check(t, err)
	t.Cleanup(func() { check(t, listener.Close()) })
	for path, want := range map[string]string{
		dir + "/fifo": "a FIFO", dir + "/holder": "a FIFO", dir + "/socket": "a socket", os.DevNull: "a device",
	} {
		run(t, requestFor(path, domain.File)).wantError(t, want)
		run(t, publicRequest(path)).wantError(t, want)
	}

	request := requestFor(dir+"/fifo", domain.File)
	request.Open = func(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) }
	run(t, request).wantError(t, "a FIFO")
}

func TestPublicCheck(t *testing.T) {
	dir := publicDir(t)
	shell(t, dir, `
		mkdir open closed unlisted mixed leaky
		echo public | tee open/f unlisted/f closed/f mixed/f > open/own
		chmod 750 closed; chmod 711 unlisted; chmod 640 open/own mixed/f
		ln -s "$PWD/unlisted/f" absolute; ln -s ../unlisted/./f open/relative
		ln -s closed/f to-closed; ln -s open/own to-own; ln -s ../open/f closed/way-out
		ln -s closed/../open/f detour; ln -s ../closed/f leaky/f; ln -s loop loop`)
	for _, name := range []string{"open/f", "unlisted/f", "absolute", "open/relative"} {
		run(t, publicRequest(filepath.Join(dir, name))).wantTree(t, listing{".": "public\n"})
	}
	for name, want := range map[string]string{
		"open/own": "mode 640", "to-own": "mode 640", "mixed": "mixed/f", "unlisted": "mode 711",
		"closed/f": dir + "/closed", "to-closed": dir + "/closed", "closed/way-out": dir + "/closed",
		"detour": dir + "/closed", "leaky": dir + "/closed",
	} {
		t.Run(name, func(t *testing.T) {
			run(t, publicRequest(filepath.Join(dir, name))).wantError(t, "not public", want)
		})
	}
	run(t, publicRequest(dir+"/loop")).wantError(t, "too many levels")

	held, err := os.Open(dir + "/closed/f")
	check(t, err)
	t.Cleanup(func() { check(t, held.Close()) })
	descriptor := "/proc/self/fd/" + strconv.Itoa(int(held.Fd()))
	check(t, os.Symlink(descriptor, dir+"/to-proc"))
	for _, path := range []string{descriptor, dir + "/to-proc", "/proc/self/root" + dir + "/open/f", "/proc/self/cmdline"} {
		run(t, publicRequest(path)).wantError(t, "not public", `"/proc"`)
	}
}

func TestPublicCheckAppliesToWhatIsOpened(t *testing.T) {
	dir := publicDir(t)
	shell(t, dir, "mkdir -m 700 closed; echo secret > closed/f; echo public > f; touch -r f closed/f")
	request := publicRequest(dir + "/f")
	request.Open = func(path string) (*os.File, error) {
		if err := os.Remove(path); err != nil {
			return nil, err
		}
		if err := os.Symlink("closed/f", path); err != nil {
			return nil, err
		}
		return os.Open(path)
	}
	got := run(t, request)
	got.wantError(t, "changed")
	if found := list(t, got.dir); len(found) != 0 {
		t.Errorf("the fetch wrote %v", found)
	}
}

func TestOpenSuppliesEveryFile(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "mkdir -p src/d; echo 1 > src/d/f")
	request := requestFor(dir+"/src", domain.File)
	request.Source.Path = "/seen/only/by/the/caller/src"
	request.Open = func(path string) (*os.File, error) { return os.Open(dir + path[len("/seen/only/by/the/caller"):]) }
	run(t, request).wantTree(t, listing{"d": isDir, "d/f": "1\n"})

	request.Open = func(string) (*os.File, error) { return nil, fs.ErrPermission }
	run(t, request).wantError(t, "permission denied")
}

func TestLengthMustMatchTheStatus(t *testing.T) {
	// The kernel gives its files a length of zero.
	request := requestFor("/proc/version", domain.File)
	held, err := os.Open(request.Source.Path)
	check(t, err)
	info, err := held.Stat()
	check(t, err)
	request.Source.Modified = info.ModTime().UnixMilli()
	request.Open = func(path string) (*os.File, error) {
		if path != request.Source.Path {
			return nil, fs.ErrNotExist
		}
		return held, nil
	}
	run(t, request).wantError(t, "longer than the 0 bytes")
}

func TestBadRequests(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	check(t, os.WriteFile(path, nil, 0o600))
	check(t, os.Chtimes(path, time.Time{}, time.UnixMilli(1_600_000_000_123)))
	for want, spoil := range map[string]func(*fetch.Request){
		"is 1600000000123 (2020-09-13T12:26:40.123Z), and the request expects 1600000000000": func(r *fetch.Request) {
			r.Source.Modified = 1_600_000_000_000
		},
		"no such file":           func(r *fetch.Request) { r.Source.Path += "-missing" },
		"does not end in a name": func(r *fetch.Request) { r.Source.Path += "/.." },
		"absolute path":          func(r *fetch.Request) { r.Source.Path = "f" },
		`host "elsewhere"`:       func(r *fetch.Request) { r.Source.Authority = "elsewhere" },
		`scheme "gopher"`:        func(r *fetch.Request) { r.Source.Scheme = "gopher" },
		"names no NameNode":      func(r *fetch.Request) { r.Source.Scheme = "hdfs" },
		"names no user":          func(r *fetch.Request) { r.Source.Scheme, r.User = "hdfs", "" },
		`type "BLOB"`:            func(r *fetch.Request) { r.Source.Type = "BLOB" },
		`visibility ""`:          func(r *fetch.Request) { r.Visibility = "" },
	} {
		request := requestFor(path, domain.File)
		spoil(&request)
		run(t, request).wantError(t, want)
	}
}
