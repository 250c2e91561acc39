package cli

import (
	"archive/tar"
	"crypto/md5"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"bobbin/scenarios/internal/imagelab"
)

type entry = imagelab.Entry

// layered has a second layer that changes the first in every way.
func layered(t *testing.T, config imagelab.Config) imagelab.Image {
	t.Helper()
	lower := append(imagelab.Base(t), entry{Name: "srv/gone"}, entry{Name: "srv/kept"}, entry{Name: "opt/old"}, entry{Name: "usr/again/old"})
	upper := imagelab.Layer(t,
		entry{Name: "etc/release", Content: "second\n"}, entry{Name: "srv/.wh.gone"},
		entry{Name: "opt/new", Content: strings.Repeat("large", 100_000)}, entry{Name: "opt/.wh..wh..opq"}, entry{Name: "opt/same", Type: tar.TypeLink, Link: "opt/new"},
		entry{Name: "srv/setuid", Mode: 0o6755}, entry{Name: "srv/secret", Mode: 0o600, Content: "no"})
	return imagelab.New(t, config, imagelab.Layer(t, lower...), upper, upper)
}

const (
	lookAround  = `cat /etc/release; echo /srv/* /opt/*; stat -c '%a %h' /srv/setuid /opt/same; md5sum < /opt/new; cat /srv/secret 2>/dev/null || echo closed`
	layeredLook = "second\n/srv/kept /srv/secret /srv/setuid /opt/new /opt/same\n755 1\n755 2\nMD5  -\nclosed\n"
)

func wantedLook() string {
	return strings.Replace(layeredLook, "MD5", fmt.Sprintf("%x", md5.Sum([]byte(strings.Repeat("large", 100_000)))), 1)
}

// imageWorkload writes one application of alice's, whose variables are NAME=VALUE after YARN_CONTAINER_RUNTIME_.
func (h *host) imageWorkload(image, script string, variables ...string) string {
	text := fmt.Sprintf("applications:\n- user: alice\n  image: %s\n  command: %q\n  files: [%s]\n  env:\n", image, script, h.write("data", "shipped\n", 0o644))
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		text += fmt.Sprintf("    YARN_CONTAINER_RUNTIME_%s: %q\n", name, value)
	}
	return h.write("workload.yaml", text, 0o644)
}

func (r result) showing(phrases ...string) {
	r.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(r.stdout+r.stderr, phrase) {
			r.t.Errorf("want %q in %s", phrase, r)
		}
	}
}

func TestAnImageIsTheSameFromEveryOrigin(t *testing.T) {
	h := rootHost(t)
	image, registry := layered(t, imagelab.Config{}), imagelab.StartRegistry(t)
	layout := image.WriteLayout(t, h.path("layout"))
	imagelab.Skopeo(t, "oci:"+layout, "docker-archive:"+h.path("saved.tar")+":some/name:1")
	imagelab.Skopeo(t, "oci:"+layout, "oci-archive:"+h.path("layout.tar"))
	imagelab.Skopeo(t, "--dest-compress-format=zstd", "oci:"+layout, "oci:"+h.path("several")+":zstd")
	imagelab.Skopeo(t, "oci:"+layout, "oci:"+h.path("several")+":gzip")
	registry.Push(t, "library/short:latest", image)
	for _, name := range []string{
		"layout", "./saved.tar", "layout.tar", "several#zstd", "short",
		registry.Push(t, "open/docker:1", image, "--format=v2s2"), registry.Host + "/library/short@sha256:" + imagelab.Hash(image.Manifest),
	} {
		h.run("-D", "bobbin.images.default-registry="+registry.Host, "--image", name, "--", "sh", "-c", lookAround).want(0, wantedLook())
	}
	h.run("--image", "several", "--", "true").wantStatus(1).saying("choose one of its images as PATH#NAME; it has zstd, gzip")
	h.run("--image", "short", "--", "true").wantStatus(1).saying("bobbin.images.default-registry is not set")
	h.run("--image", registry.Host+"/open/docker:2", "--", "true").wantStatus(1).saying("the registry does not have it")
	registry.Stop()
	h.run("--image", registry.Host+"/open/docker:1", "--", "true").wantStatus(1).saying("the registry cannot be reached")
}

func TestRuncsStoreHasTheSameImages(t *testing.T) {
	h := rootHost(t)
	const key = "-Dyarn.nodemanager.runtime.linux.runc."
	image := layered(t, imagelab.Config{})
	run := func(name string, options ...string) result {
		store := image.WriteStore(t, h.path("store"), "some/tag:1", options...)
		file := h.imageWorkload("unused", lookAround, "TYPE=runc", "RUNC_IMAGE="+name, "RUNC_MOUNTS=/no/such/source:/skipped")
		return h.run(key+"image-toplevel-dir="+store, key+"image-tag-to-manifest-plugin.hdfs-hash-file="+store+"/image-tag-to-hash", "-f", file)
	}
	run("some/tag:1").wantStatus(0).showing(strings.Split(wantedLook(), "\n")...)
	run(imagelab.Hash(image.Manifest), "-comp", "zstd", "-no-fragments", "-b", "4096").wantStatus(0).showing(strings.Split(wantedLook(), "\n")...)
	run("some/tag:1", "-comp", "lz4").wantStatus(1).showing("only gzip and zstd")
	run("some/tag:2", "-noD").wantStatus(1).showing("the tag is not in")
}

func TestAContainerInAnImageIsAPoolUserWithNothingOfTheHost(t *testing.T) {
	h := rootHost(t)
	config := imagelab.Config{Entrypoint: []string{"sh", "-c"}, Cmd: []string{"echo $PWD $SET $#"}, Env: []string{"SET=by the 'image'"}, WorkingDir: "/etc", User: "root"}
	layout := imagelab.New(t, config, imagelab.Layer(t, imagelab.Base(t)...)).WriteLayout(t, h.path("layout"))
	h.run("--image", layout).want(0, "/etc by the 'image' 0\n")
	script := `id; cat data; grep -c . /etc/passwd; echo $(ls /); echo $(ls /dev); grep -E 'NoNewPrivs|CapEff' /proc/self/status; set -- /proc/[0-9]*; echo $# processes
		touch /tmp/a /var/tmp/a /dev/shm/a $HOME/a a; touch /a /etc/a /dev/a 2>&1 | grep -c denied; ls /proc/1/fd /proc/$PPID/fd 2>&1 | grep -c denied
		echo $(ls /proc/self/fd); hostname; kill -9 $$`
	hostname, err := os.Hostname()
	must(t, err)
	h.run("--user", "alice", "--image", layout, "--file", h.write("data", "shipped\n", 0o600), "--", script).want(137, fmt.Sprintf(
		"uid=%d(alice) gid=%[1]d(alice)\nshipped\n2\nbin dev etc proc root sys tmp var\nfd full mqueue null ptmx pts random shm stderr stdin stdout tty urandom zero\n"+
			"CapEff:\t0000000000000000\nNoNewPrivs:\t1\n3 processes\n3\n2\n0 1 2 3\n%s\n", h.FirstUID, hostname))
}

func TestAnImageGetsOnlyTheMountsThatTheSiteAllows(t *testing.T) {
	h := rootHost(t)
	base := append(imagelab.Base(t), entry{Name: "out", Type: tar.TypeSymlink, Link: "../../" + h.path("escaped")})
	layout := imagelab.New(t, imagelab.Config{}, imagelab.Layer(t, base...)).WriteLayout(t, h.path("layout"))
	read, write := filepath.Dir(h.write("read/file", "readable\n", 0o666)), h.path("write")
	must(t, os.Mkdir(write, 0o777))
	must(t, os.Chmod(write, 0o777))
	must(t, os.Symlink(h.write("read-not/file", "closed", 0o644), read+"/link"))
	must(t, os.Chmod(filepath.Dir(h.write("read/closed/file", "another's", 0o644)), 0o700))
	h.write("read/passwd", "site:x:77:77::/:/bin/sh\n", 0o644)
	h.write("conf/container-executor.cfg", fmt.Sprintf("[docker]\n  module.enabled=true\n  docker.allowed.ro-mounts=%s,a-volume\n  docker.allowed.rw-mounts=%s\n", read, write), 0o644)
	run := func(script string, variables ...string) result {
		return h.run("--conf", "conf", "-Dyarn.nodemanager.runtime.linux.docker.default-ro-mounts="+read+"/passwd:/etc/passwd", "-f", h.imageWorkload(layout, script, variables...))
	}
	run(`cat /r/file /one /out/file /shipped; echo > /r/file; echo > /shipped; echo mine > /w/new; echo "$(whoami) $(id -u site) $(stat -f -c %T /run/x)"; touch /run/x/a`,
		"DOCKER_MOUNTS="+read+":/r:ro,"+read+"/file:/one:ro+rslave,"+write+":/w,data:/shipped,"+read+":/out:ro", "DOCKER_TMPFS_MOUNTS=/run/x").
		wantStatus(0).showing("readable", "shipped", "/r/file: Read-only file system", "/shipped: Read-only file system", "alice 77 tmpfs")
	if info, err := os.Stat(write + "/new"); err != nil || int(info.Sys().(*syscall.Stat_t).Uid) == h.FirstUID {
		t.Errorf("what the container wrote is gone, or still its uid's: %v", err)
	}
	if _, err := os.Lstat(h.path("escaped")); err == nil {
		t.Error("a link of the image's has had a directory made on the host")
	}
	for mount, phrase := range map[string]string{
		read + ":/r":                           "docker.allowed.rw-mounts",
		read + "/link:/r:ro":                   "docker.allowed.ro-mounts",
		read + "/../read-not:/r:ro":            "docker.allowed.ro-mounts",
		read + "/closed/file:/r:ro":            "may not enter",
		"../data:/r:ro":                        "nor one of the container's resources",
		write + ":/w," + read + ":/w/new/r:ro": `set up "/w/new/r" in the image`,
	} {
		run("echo ran", "DOCKER_MOUNTS="+mount).wantStatus(1).showing(phrase)
	}
}

func TestAnImageCanBeOfflineAndHaveItsOwnName(t *testing.T) {
	h := rootHost(t)
	layout := imagelab.New(t, imagelab.Config{}, imagelab.Layer(t, imagelab.Base(t)...)).WriteLayout(t, h.path("layout"))
	const script = `echo "$(hostname) $(hostname -i) $(ip -o link | wc -l) $(ip -o link show lo | grep -o LOOPBACK,UP)"`
	h.run("-f", h.imageWorkload(layout, script, "DOCKER_CONTAINER_NETWORK=none")).wantStatus(0).showing("ctr-", "-0001-01-000001 127.0.0.1 1 LOOPBACK,UP")
	h.run("-f", h.imageWorkload(layout, `echo "$(hostname) $HOSTNAME $(readlink /proc/self/ns/net)"`, "DOCKER_CONTAINER_HOSTNAME=my.name")).
		wantStatus(0).showing("my.name my.name " + readlink(t, "/proc/self/ns/net"))
	h.run("-f", h.imageWorkload(layout, "true", "DOCKER_CONTAINER_NETWORK=bridge")).wantStatus(1).showing("no bridge")
}

func readlink(t *testing.T, name string) string {
	t.Helper()
	target, err := os.Readlink(name)
	must(t, err)
	return target
}

func TestWhatACommandInAnImageLeavesRunningHasItsTime(t *testing.T) {
	h := rootHost(t)
	layout := imagelab.New(t, imagelab.Config{StopSignal: "SIGUSR2"}, imagelab.Layer(t, imagelab.Base(t)...)).WriteLayout(t, h.path("layout"))
	script := `mkfifo ready; (trap 'echo stopped; exit' USR2; echo > ready; while :; do sleep 1 & wait; done) & read x < ready; exit 5`
	h.run("-Dyarn.nodemanager.sleep-delay-before-sigkill.ms=60000", "--image", layout, "--", "sh", "-c", script).want(5, "stopped\n")
	h.run("--image", layout, "--", "nothing").wantStatus(127).saying("nothing: not found")
}

func TestAContainerInAnImageIsHeldToItsMemory(t *testing.T) {
	h := rootHost(t)
	layout := imagelab.New(t, imagelab.Config{}, imagelab.Layer(t, imagelab.Base(t)...)).WriteLayout(t, h.path("layout"))
	h.run("--memory", "32M", "--image", layout, "--", "sh", "-c", "head -c 100000000 /dev/zero >/dev/shm/big").
		wantStatus(1).saying("of 32 MB physical memory used")
}

func TestABadLayerFailsItsContainerByName(t *testing.T) {
	h := rootHost(t)
	registry, sound := imagelab.StartRegistry(t), imagelab.Layer(t, entry{Name: "a", Content: "sound"})
	name := registry.Push(t, "open/swapped", imagelab.New(t, imagelab.Config{}, sound))
	for _, other := range [][]byte{imagelab.Layer(t, entry{Name: "a", Content: "other"}), sound[:len(sound)/2], imagelab.Layer(t), {}} {
		registry.Replace(t, sound, other)
		h.run("--image", name, "--", "true").wantStatus(1).saying(imagelab.Hash(sound), "its digest is wrong")
	}
	for i, c := range []struct {
		phrase  string
		entries []entry
	}{
		{`"../escaped": it leads outside`, []entry{{Name: "../escaped"}}},
		{`"out/escaped": it leads outside`, []entry{{Name: "out", Type: tar.TypeSymlink, Link: h.Dir}, {Name: "out/escaped"}}},
		{`"out/escaped": it leads outside`, []entry{{Name: "out", Type: tar.TypeSymlink, Link: h.Dir}, {Name: "out/.wh.escaped"}}},
		{`"taken": it leads outside`, []entry{{Name: "taken", Type: tar.TypeLink, Link: "../../../../etc/passwd"}}},
		{`"dev/sda": a resource cannot hold a device`, []entry{{Name: "dev/sda", Type: tar.TypeBlock}}},
	} {
		layout := imagelab.New(t, imagelab.Config{}, imagelab.Layer(t, c.entries...)).WriteLayout(t, h.path("layout"+strconv.Itoa(i)))
		h.run("--image", layout, "--", "true").wantStatus(1).saying(c.phrase)
	}
	if found := h.glob("escaped"); len(found) > 0 {
		t.Errorf("a layer has written %s", found)
	}
}

func TestAPrivateImageNeedsEachSubmittersOwnCredentials(t *testing.T) {
	h := rootHost(t)
	secret := imagelab.Layer(t, append(imagelab.Base(t), entry{Name: "secret", Content: "of alice\n"})...)
	image, byTokens, basic := imagelab.New(t, imagelab.Config{}, secret), imagelab.StartRegistry(t), imagelab.StartBasicRegistry(t)
	run := func(registry *imagelab.Registry, name, user, password string) result {
		h.write("docker/config.json", registry.ClientConfig(user, password), 0o600)
		cmd := h.command(binary, h.runArgs("--user", user, "--image", name, "--", "cat", "/secret")...)
		cmd.Env = append(cmd.Env, "DOCKER_CONFIG="+h.path("docker"))
		return h.start(cmd).wait()
	}
	for _, registry := range []*imagelab.Registry{byTokens, basic} {
		name := registry.Push(t, "alice/app:1", image)
		run(registry, name, "alice", imagelab.Password("alice")).want(0, "of alice\n")
		run(registry, name, "alice", "wrong").wantStatus(1).saying("has refused the job's credentials")
		run(registry, name, "bob", imagelab.Password("bob")).wantStatus(1).saying("has refused the job's credentials")
		h.run("--image", name, "--", "true").wantStatus(1).saying("wants credentials")
	}
}

func TestASlowPullShowsItsProgress(t *testing.T) {
	h := rootHost(t)
	layer, released := imagelab.Layer(t, imagelab.Base(t)...), make(chan struct{})
	image := imagelab.New(t, imagelab.Config{}, layer)
	files := map[string][]byte{"1": image.Manifest, "sha256:" + imagelab.Hash(image.Blobs[0]): image.Blobs[0], "sha256:" + imagelab.Hash(layer): layer}
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content := files[path.Base(r.URL.Path)]
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		if r.Method == http.MethodGet && len(content) == len(layer) {
			_, _ = w.Write(content[:len(content)/2]) // the client says so
			content = content[len(content)/2:]
			select {
			case <-released:
			case <-r.Context().Done():
			}
		}
		_, _ = w.Write(content)
	}))
	t.Cleanup(registry.Close)
	run := h.startOnTerminal(h.command(binary, h.runArgs("--image", registry.Listener.Addr().String()+"/slow:1", "--", "cat", "/etc/release")...))
	run.awaitShown(fmt.Sprintf(`bobbin: fetching "slow:1, layer %.12s": [#####`, imagelab.Hash(layer)))
	close(released)
	run.awaitShown("base\r\n")
	run.wait().wantStatus(0)
}

func TestWithoutRootAnImageIsRefused(t *testing.T) {
	h := rootlessHost(t)
	h.bobbin("run", "--image", "127.0.0.1:1/some", "--", "true").wantStatus(1).saying("only a node that is started as root can run an image")
}
