package cluster

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/scenarios/internal/imagelab"
	"bobbin/scenarios/internal/probe"
)

// publish puts the file "words", and words.tgz and words.zip that hold it, where anyone can read them.
// It returns the URL of their directory by scheme.
func (c *cluster) publish(t *testing.T) map[string]string {
	t.Helper()
	dir, source := probe.OpenDir(t, c.Dir()), t.TempDir()
	for _, parent := range []string{dir, source} {
		must(t, os.WriteFile(filepath.Join(parent, "words"), []byte("hello\n"), 0o644))
	}
	must(t, exec.Command("tar", "-C", source, "-czf", filepath.Join(dir, "words.tgz"), "words").Run())
	file, err := os.Create(filepath.Join(dir, "words.zip"))
	must(t, err)
	archive := zip.NewWriter(file)
	must(t, errors.Join(archive.AddFS(os.DirFS(source)), archive.Close(), file.Close()))
	must(t, exec.Command("chmod", "-R", "a+rX", dir).Run())

	urls := map[string]string{"file": "file://" + dir, "hdfs": c.Setting("fs.defaultFS") + "/" + filepath.Base(dir)}
	c.client.do(t, call{Method: "upload", From: urls["file"], To: urls["hdfs"]}, nil)
	return urls
}

// The caches, beneath a local directory.
const (
	publicCache = "filecache"
	userCache   = "usercache/alice/filecache"
	pooledCache = "nmCaches/alice/filecache"
	appCache    = "usercache/alice/appcache/application_*/filecache"
)

func (c *cluster) localizesForPoolUsers(t *testing.T) {
	c.startNode(t).wantLocalized(map[string]string{"PUBLIC": publicCache, "PRIVATE": pooledCache, "APPLICATION": appCache})
}

func (c *cluster) localizesWithoutPool(t *testing.T) {
	c.startNode(t, withoutPool).wantLocalized(map[string]string{"PUBLIC": publicCache, "PRIVATE": userCache, "APPLICATION": appCache})
}

// wantLocalized tries files and archives of each scheme, and expects them in the cache for their visibility.
func (n *node) wantLocalized(caches map[string]string) {
	t := n.t
	t.Helper()
	for visibility, cache := range caches {
		app := n.submit("alice") // a new one, which has fetched nothing yet
		for _, dir := range n.publish(t) {
			reader := app.start(script("cat file tar/words in/zip/words; readlink file tar in/zip",
				resource{Link: "file", URL: dir + "/words", Type: "FILE", Visibility: visibility},
				resource{Link: "tar", URL: dir + "/words.tgz", Type: "ARCHIVE", Visibility: visibility},
				resource{Link: "in/zip", URL: dir + "/words.zip", Type: "ARCHIVE", Visibility: visibility}))
			reader.wantExit(0)
			links, read := strings.CutPrefix(reader.output(), "hello\nhello\nhello\n")
			if !read || len(strings.Fields(links)) != 3 {
				t.Fatalf("%s resources of %s: the container printed %q", visibility, dir, reader.output())
			}
			for _, target := range strings.Fields(links) {
				if inCache, _ := filepath.Match(n.path("local?/"+cache+"/*/*"), target); !inCache {
					t.Errorf("a %s resource of %s lies at %s, want it in %s", visibility, dir, target, cache)
				}
			}
		}
	}
}

func (c *cluster) sharesPublicResources(t *testing.T) {
	n, dir := c.startNode(t), c.publish(t)["hdfs"]
	var copies []string
	// The counters are the bytes fetched and found in the cache, then the files.
	for i, reader := range []struct{ user, counters string }{{"alice", "6,0,1,0,"}, {"bob", "0,6,0,1,"}} {
		app := n.submit(reader.user)
		running := app.start(script(`stat -L -c '%d:%i:%z' words; id -u; cat words; echo $LOCALIZATION_COUNTERS; ! chmod u+w words`,
			resource{Link: "words", URL: dir + "/words", Type: "FILE", Visibility: "PUBLIC"}))
		running.wantExit(0)
		identity, rest, _ := strings.Cut(running.output(), "\n")
		wantPhrases(t, rest, fmt.Sprintf("%d\nhello\n%s", n.plot.FirstUID+i, reader.counters))
		copies = append(copies, identity)
		app.finish()
		n.awaitReturnOf(n.plot.FirstUID + i)
	}
	if copies[0] != copies[1] {
		t.Errorf("the two submitters read different copies: %q", copies)
	}
}

func (c *cluster) keepsASubmittersCache(t *testing.T) {
	registry := imagelab.StartRegistry(t)
	image := registry.Push(t, "open/app", shellImage(t))
	n, urls := c.startNode(t, withRecovery, allowImages, "docker.trusted.registries="+registry.Host), c.publish(t)
	renamed := urls["hdfs"] + "/renamed.tgz"
	c.client.do(t, call{Method: "upload", From: urls["file"] + "/words.tgz", To: renamed}, nil)
	// Each job says where its copy lies, how many files were fetched, and what it finds. Then it spoils that.
	const spoil = `readlink env; IFS=,; set -- $LOCALIZATION_COUNTERS; echo $3; test -O env/words && cat env/words && chmod u+w env/words && echo spoilt >env/words`
	job := func(user string, uid int, url string, l launch) (place, rest string) {
		app := n.submit(user)
		l.Resources = []resource{{Link: "env", URL: url, Type: "ARCHIVE", Visibility: "PRIVATE"}}
		running := app.start(l)
		running.wantExit(0)
		place, rest, _ = strings.Cut(running.output(), "\n")
		app.finish()
		n.awaitReturnOf(n.plot.FirstUID + uid)
		return place, rest
	}
	first, _ := job("alice", 0, urls["hdfs"]+"/words.tgz", script(spoil))
	n.crash()
	n.start()
	if place, rest := job("alice", 1, urls["hdfs"]+"/words.tgz", script(spoil)); place != first || rest != "0\nhello\n" {
		t.Errorf("her next job found %q in %s, and the first in %s", rest, place, first)
	}
	if place, rest := job("alice", 2, renamed, script(spoil)); place != first || rest != "1\nhello\n" {
		t.Errorf("under a new name it found %q in %s, and the first in %s", rest, place, first)
	}
	guest := n.submit("alice")
	l := inImage("docker", image, "test -O env/words -a -O /mounted/words && cat env/words /mounted/words && touch env/new", "DOCKER_MOUNTS=env:/mounted:ro")
	l.Resources = []resource{{Link: "env", URL: renamed, Type: "ARCHIVE", Visibility: "PRIVATE"}}
	inside := guest.start(l)
	inside.wantExit(0)
	inside.wantOutput("hello\nhello\n")

	bobs := n.submit("bob").start(script("readlink env; ! ls "+filepath.Dir(first), resource{Link: "env", URL: renamed, Type: "ARCHIVE", Visibility: "PRIVATE"}))
	bobs.wantExit(0)
	wantPhrases(t, bobs.output(), "/nmCaches/bob/")
}
