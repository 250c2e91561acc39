package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bobbin/scenarios/internal/imagelab"
	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

const (
	imageRounds, launchesInTurn = 20, 10
	// mostImageSlowdown is how many times as long as a plain launch one in an image may take.
	mostImageSlowdown = 1.5
)

// BenchmarkImages has the contenders take short turns, so that a busy machine slows all alike.
func BenchmarkImages(b *testing.B) {
	probe.NeedRoot(b)
	layers, registry := benchLayers(b), imagelab.StartRegistry(b)
	image := registry.Push(b, "open/bench", imagelab.New(b, imagelab.Config{}, layers...))
	rival := newRival(b, layers)
	var plain, inImage, byRival samples
	err := withLab(hadoopAtItsBest(map[string]string{}), func(l *lab.Lab) error {
		_, err := startAlone(b.Context(), l, "-Dyarn.nodemanager.recovery.enabled=true",
			"-Dyarn.nodemanager.runtime.linux.allowed-runtimes=default,docker", "-Ddocker.trusted.registries="+registry.Host)
		if err != nil {
			return err
		}
		return withMaster(b.Context(), l, 200, func(m *master) error {
			m.ask("image", image)
			m.ask("launch", 1) // which pulls it
			for range imageRounds {
				m.ask("image", "none")
				plain = append(plain, m.ask("launch", launchesInTurn)...)
				m.ask("image", image)
				inImage = append(inImage, m.ask("launch", launchesInTurn)...)
				for range launchesInTurn {
					byRival = append(byRival, rival.launch(b))
				}
			}
			return nil
		})
	})
	check(b, err)
	fmt.Printf("\n%d launches of each, on %s\nMedian (range), ms: plain %s, in an image %s, %s run %s\n", len(plain), describeHardware(), plain, inImage, rival.name, byRival)
	if ratio := inImage.median() / plain.median(); ratio > mostImageSlowdown {
		b.Errorf("a launch in an image takes %.2f times as long as a plain one, and the target is %g", ratio, mostImageSlowdown)
	}
	if inImage.median() >= byRival.median() {
		b.Errorf("a launch in an image is no faster than %s run", rival.name)
	}
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// benchLayers has the host's own bash with its libraries, since a static one would start sooner, and 10,000 files in four more layers.
func benchLayers(b *testing.B) [][]byte {
	base := append(imagelab.HostBash(b), imagelab.Entry{Name: "etc/passwd", Content: "root:x:0:0::/root:/bin/sh\n"}, imagelab.Entry{Name: "tmp/", Mode: 0o1777})
	layers := [][]byte{imagelab.Layer(b, base...)}
	for layer := range 4 {
		var files []imagelab.Entry
		for i := range 2500 {
			files = append(files, imagelab.Entry{Name: fmt.Sprintf("usr/share/%d/%d-%d", i/10, layer, i)})
		}
		layers = append(layers, imagelab.Layer(b, files...))
	}
	return layers
}

// rival is an OCI runtime with a bundle of the same files, unpacked beforehand. Its command is the one that Bobbin's script ends in.
type rival struct {
	name, bundle string
	beacon       *net.TCPListener
}

// newRival prefers crun, which refuses a host that has both versions of cgroups.
func newRival(b *testing.B, layers [][]byte) *rival {
	r := &rival{name: "crun", bundle: b.TempDir()}
	var err error
	r.beacon, err = net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(b, err)
	b.Cleanup(func() { r.beacon.Close() })
	check(b, os.Mkdir(r.bundle+"/rootfs", 0o755))
	for _, layer := range layers {
		unpack := exec.Command("tar", "-xzC", r.bundle+"/rootfs")
		unpack.Stdin = bytes.NewReader(layer)
		check(b, unpack.Run())
	}
	r.configure(b)
	if output, err := r.command(b).CombinedOutput(); err != nil {
		b.Logf("crun cannot run here: %s", output)
		r.name = "runc"
	} else {
		r.await(b)
	}
	return r
}

// configure changes the runtime's own default only so that the command can reach the host's loopback, as a user, in a cgroup beneath this one.
func (r *rival) configure(b *testing.B) {
	imagelab.Run(b, "runc", "spec", "--bundle", r.bundle)
	file := filepath.Join(r.bundle, "config.json")
	content, err := os.ReadFile(file)
	check(b, err)
	var config map[string]any
	check(b, json.Unmarshal(content, &config))
	process, linux := config["process"].(map[string]any), config["linux"].(map[string]any)
	process["terminal"], process["user"] = false, map[string]int{"uid": 1900399999, "gid": 1900399999}
	process["args"] = []string{"/bin/bash", "-c", "exec 3<>/dev/tcp/" + strings.Replace(r.beacon.Addr().String(), ":", "/", 1)}
	linux["namespaces"] = []map[string]string{{"type": "pid"}, {"type": "ipc"}, {"type": "uts"}, {"type": "mount"}}
	linux["cgroupsPath"] = fmt.Sprint("bench-", os.Getpid())
	own, err := os.ReadFile("/proc/self/cgroup")
	check(b, err)
	if unified, only := strings.CutPrefix(strings.TrimSpace(string(own)), "0::"); only { // where a relative path would make a sibling
		linux["cgroupsPath"] = filepath.Join(unified, fmt.Sprint("bench-", os.Getpid()))
	}
	content, err = json.Marshal(config)
	check(b, err)
	check(b, os.WriteFile(file, content, 0o644))
}

func (r *rival) command(b *testing.B) *exec.Cmd {
	return imagelab.Tool(b, r.name, "--root", r.bundle+"/state", "run", "--bundle", r.bundle, "bench")
}

func (r *rival) await(b *testing.B) {
	check(b, r.beacon.SetDeadline(time.Now().Add(time.Minute)))
	call, err := r.beacon.Accept()
	check(b, err)
	call.Close()
}

// launch returns the milliseconds until the command has connected.
func (r *rival) launch(b *testing.B) float64 {
	cmd := r.command(b)
	cmd.Stderr = os.Stderr
	began := time.Now()
	check(b, cmd.Start())
	r.await(b)
	took := time.Since(began)
	check(b, cmd.Wait())
	return took.Seconds() * 1000
}
