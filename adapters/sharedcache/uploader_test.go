package sharedcache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"bobbin/adapters/internal/filestore"
)

func TestAnEntryLiesUnderItsChecksumWithTheCachesModes(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	for _, content := range []string{"", "hello", strings.Repeat("x", chunkSize), strings.Repeat("abc", chunkSize)} {
		r, name := newRig(t), strings.Repeat("n", 255)
		r.wantUpload(name, content, false)
		r.wantFiles(entryOf(content, name))
		if got, err := os.ReadFile(filepath.Join(r.options.Root, entryOf(content, name))); err != nil || string(got) != content {
			t.Errorf("the entry has %d bytes, want the %d that were uploaded: %v", len(got), len(content), err)
		}
		for at, want := entryOf(content, name), os.FileMode(0o555); at != "."; at, want = filepath.Dir(at), os.ModeDir|0o755 {
			info, err := os.Stat(filepath.Join(r.options.Root, at))
			if must(t, err); info.Mode() != want {
				t.Errorf("%s has the mode %v, want %v", at, info.Mode(), want)
			}
		}
		if known, _ := r.Names.Load(checksumOf(content)); known != name {
			t.Errorf("the manager knows the name %v", known)
		}
	}
}

func TestTheLevelsAreASetting(t *testing.T) {
	r, sum := newRig(t), checksumOf("hello")
	r.options.Levels = 1
	r.wantUpload("a.jar", "hello", false)
	r.wantFiles(sum[:1] + "/" + sum + "/a.jar")
}

func TestBytesThatAreThereAreNotCopiedAgain(t *testing.T) {
	r := newRig(t)
	entry := r.plant(entryOf("hello", "a.jar"), "hello")
	before, err := os.Stat(entry)
	must(t, err)
	r.wantUpload("b.jar", "hello", true)
	r.wantUpload("a.jar", "hello", true)
	r.wantFiles(entryOf("hello", "a.jar"))
	if after, err := os.Stat(entry); err != nil || !os.SameFile(before, after) {
		t.Errorf("the entry was replaced: %v", err)
	}
	if known, _ := r.Names.Load(checksumOf("hello")); known != "a.jar" {
		t.Errorf("the manager knows the name %v, want that of the file that is there", known)
	}
}

func TestAnotherNodesDraftIsNoEntry(t *testing.T) {
	r := newRig(t)
	r.plant(entryOf("hello", "a.jar--42"), "hello")
	r.wantUpload("a.jar", "hello", false)
	r.wantFiles(entryOf("hello", "a.jar"), entryOf("hello", "a.jar--42"))
}

func TestACopyThatTheManagerRefusesIsDeleted(t *testing.T) {
	r := newRig(t)
	r.Names.Store(checksumOf("hello"), "first.jar")
	r.wantUpload("second.jar", "hello", true)
	r.wantFiles()
}

func TestOfManyUploadsAtOnceOneMakesTheEntry(t *testing.T) {
	const uploads = 16
	r, content := newRig(t), strings.Repeat("x", 4*chunkSize)
	made := make(chan bool)
	for range uploads {
		file := r.file(content)
		go func() {
			publication, err := New(r.options, nil).Upload(t.Context(), file, "a.jar", anySize)
			if err != nil {
				t.Error(err)
			}
			made <- !publication.Present
		}()
	}
	makers := 0
	for range uploads {
		if <-made {
			makers++
		}
	}
	if makers != 1 {
		t.Errorf("%d uploads made the entry", makers)
	}
	r.wantFiles(entryOf(content, "a.jar"))
}

func TestAFileThatIsRewrittenMeanwhileMakesNoEntry(t *testing.T) {
	for _, rewritten := range []string{"jello", "he"} {
		r := newRig(t)
		file := r.file("hello")
		r.OnAsk = func() error { return os.WriteFile(file.Name(), []byte(rewritten), 0) }
		_, err := New(r.options, nil).Upload(t.Context(), file, "a.jar", anySize)
		refused(t, err, "changed during the upload")
		r.wantFiles()
	}
}

func TestACancelledCopyLeavesNothing(t *testing.T) {
	r, text := newRig(t), strings.Repeat("x", 3*chunkSize)
	root, err := filestore.Locate(r.options.Root, nil)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	up := upload{Uploader: New(r.options, nil), root: root, name: "a.jar", content: content{file: r.file(text), maxBytes: anySize, progress: func() error {
		drafts, _ := filepath.Glob(r.options.Root + "/*/*/*/" + draftPrefix + "*")
		for _, draft := range drafts {
			if info, err := os.Stat(draft); err == nil && info.Size() > 0 {
				cancel()
			}
		}
		return ctx.Err()
	}}}
	if _, err := up.run(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v, want the cancellation", err)
	}
	r.wantFiles()
}

func TestOnlyOldDraftsAreSwept(t *testing.T) {
	r, parent := newRig(t), filepath.Dir(filepath.Dir(entryOf("hello", "a.jar")))
	long := time.Now().Add(-draftLife - time.Hour)
	must(t, os.Chtimes(r.plant(parent+"/upload-1", "he"), long, long))
	r.plant(parent+"/upload-2", "he")
	r.wantUpload("a.jar", "hello", false)
	r.wantFiles(entryOf("hello", "a.jar"), parent+"/upload-2")
}

func TestARepeatTellsAManagerThatFailedBefore(t *testing.T) {
	r, failures := newRig(t), make(chan error, 1)
	failures <- errors.New("out of order")
	close(failures)
	r.OnNotify = func() error { return <-failures }
	_, err := r.upload("a.jar", "hello")
	refused(t, err, "notify at SharedCacheManager "+r.options.Manager+": java.io.IOException: out of order")
	r.wantUpload("a.jar", "hello", true)
	if known, _ := r.Names.Load(checksumOf("hello")); known != "a.jar" {
		t.Errorf("the manager knows the name %v", known)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	onDefault := func(url string) func(*rig) {
		return func(r *rig) { r.options.FileSystems = map[string]string{"fs.defaultFS": url} }
	}
	closed := listen(t)
	closed.Close()
	for want, adjust := range map[string]func(*rig){
		`the scheme "ftp"`:        onDefault("ftp://host"),
		`the mount table "table"`: func(r *rig) { r.options.Root = "viewfs://table/sharedcache" },
		"not an absolute":         func(r *rig) { r.options.Root = "sharedcache" },
		"no NameNode answers at " + closed.Addr().String():          onDefault("hdfs://" + closed.Addr().String()),
		"canUpload at SharedCacheManager " + closed.Addr().String(): func(r *rig) { r.options.Manager = closed.Addr().String() },
		"is not a file of 5 bytes": func(r *rig) {
			must(t, os.MkdirAll(filepath.Join(r.options.Root, entryOf("hello", "a.jar")), 0o755))
		},
		"made no progress": func(r *rig) { r.options.Manager, r.options.Stall = listen(t).Addr().String(), 10*time.Millisecond },
	} {
		r := newRig(t)
		root := r.options.Root
		adjust(r)
		_, err := r.upload("a.jar", "hello")
		refused(t, err, want)
		r.options.Root = root
		r.wantFiles()
	}
	_, err := newRig(t).upload("../a.jar", "hello")
	refused(t, err, "is not the name of a file")
}

func TestACancellationEndsTheWaitForASilentNameNode(t *testing.T) {
	r, silent := newRig(t), listen(t)
	r.options.FileSystems, r.options.Stall = map[string]string{"fs.defaultFS": "hdfs://" + silent.Addr().String()}, 24*time.Hour
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		if conn, err := silent.Accept(); err == nil {
			context.AfterFunc(t.Context(), func() { conn.Close() })
		}
		cancel()
	}()
	if _, err := New(r.options, nil).Upload(ctx, r.file("hello"), "a.jar", anySize); !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v, want the cancellation", err)
	}
}

func TestAFileThatHasGrownSinceItsDownloadIsRefused(t *testing.T) {
	r := newRig(t)
	if _, err := New(r.options, nil).Upload(t.Context(), r.file("hello"), "a.jar", 4); err == nil || !strings.Contains(err.Error(), "grown to 5 bytes") {
		t.Errorf("got %v", err)
	}
	if _, err := New(r.options, nil).Upload(t.Context(), r.file("hello"), "a.jar", 5); err != nil {
		t.Error(err)
	}
}
