package cluster

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/domain/pool"
	"bobbin/scenarios/internal/imagelab"
	"bobbin/scenarios/internal/probe"
)

const (
	runtimeVariable = "YARN_CONTAINER_RUNTIME_"
	allowImages     = "yarn.nodemanager.runtime.linux.allowed-runtimes=default,docker,runc"
)

// entryPoint says who and where it is, and waits for the test. It does nothing else in front of a script.
const entryPoint = `#!/bin/sh
[ "$1" = bash ] && exec "$@"
echo "$1: $(whoami) $(id -u) $(cat /etc/release) $JAVA_HOME $GIVEN $PWD" | sed 's|/usercache/.*||; s| /tmp/.*| work|'
until [ -e "$LOG_DIRS/resume" ]; do sleep 0.05; done
`

func shellImage(t *testing.T, more ...[]byte) imagelab.Image {
	t.Helper()
	config := imagelab.Config{Entrypoint: []string{"/enter"}, Env: []string{"JAVA_HOME=/its/java"}, WorkingDir: "/etc", StopSignal: "USR1"}
	base := imagelab.Layer(t, append(imagelab.Base(t), imagelab.Entry{Name: "enter", Content: entryPoint})...)
	return imagelab.New(t, config, append([][]byte{base}, more...)...)
}

func (c *cluster) distributedShellInImages(t *testing.T) {
	registry := imagelab.StartBasicRegistry(t)
	image := registry.Push(t, "alice/shell:1", shellImage(t))
	n := c.startNode(t, withRecovery, allowImages, "docker.trusted.registries="+registry.Host)
	config := filepath.Join(probe.OpenDir(t, c.Dir()), "config.json")
	must(t, os.WriteFile(config, []byte(registry.ClientConfig("alice", imagelab.Password("alice"))), 0o600))
	var jobs []*exec.Cmd
	for command, entry := range map[string]bool{"/enter usual": false, "entry,": true} {
		job := n.Command(t.Context(), "alice", "dshell", "-shell_command", command, "-master_memory", "512", "-container_memory", "64",
			"-docker_client_config", "file://"+config, "-shell_env", "GIVEN=given", "-shell_env", runtimeVariable+"TYPE=docker",
			"-shell_env", runtimeVariable+"DOCKER_IMAGE="+image, "-shell_env", fmt.Sprint(runtimeVariable, "DOCKER_RUN_OVERRIDE_DISABLE=", entry))
		job.Stderr = &bytes.Buffer{}
		must(t, job.Start())
		jobs = append(jobs, job)
	}
	var logs, printed []string
	n.await("both containers to print", func() bool {
		logs, _ = filepath.Glob(n.path("logs/application_*/container_*/stdout*"))
		printed = nil
		for _, log := range logs {
			if content, _ := os.ReadFile(log); len(content) > 0 {
				printed = append(printed, filepath.Base(log)+" "+string(content))
			}
		}
		return len(printed) == 2
	})
	slices.Sort(printed)
	want := fmt.Sprintf("stdout usual: alice %d base /its/java given work\nstdout.txt entry: alice %[1]d base /its/java given /etc\n", n.plot.FirstUID)
	if got := strings.Join(printed, ""); got != want {
		t.Errorf("the containers printed %q, want %q", got, want)
	}

	registry.Stop()
	n.crash()
	n.start()
	for _, log := range logs {
		must(t, os.WriteFile(filepath.Join(filepath.Dir(log), "resume"), nil, 0o644))
	}
	for _, job := range jobs {
		if err := job.Wait(); err != nil {
			t.Errorf("DistributedShell: %v\n%s", err, job.Stderr)
		}
	}
	n.awaitReturnOf(n.plot.FirstUID)
}

// inImage takes more variables as NAME=VALUE, after YARN_CONTAINER_RUNTIME_.
func inImage(runtime, image, code string, variables ...string) launch {
	l := script(code)
	l.Env = map[string]string{runtimeVariable + "TYPE": runtime, runtimeVariable + strings.ToUpper(runtime) + "_IMAGE": image}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		l.Env[runtimeVariable+name] = value
	}
	return l
}

func (c *cluster) guardsPrivateImages(t *testing.T) {
	registry := imagelab.StartRegistry(t)
	secret := imagelab.Layer(t, imagelab.Entry{Name: "secret", Content: "of alice\n"})
	private, open := registry.Push(t, "alice/app", shellImage(t, secret)), registry.Push(t, "open/app", shellImage(t))
	// A repository whose manifest lists a layer that it does not have.
	borrowing := registry.Push(t, "bob/app", shellImage(t, secret))
	registry.Unlink(t, "bob/app", secret)
	n := c.startNode(t, withRecovery, allowImages, "docker.trusted.registries="+registry.Host)
	files, err := c.Superuser()
	must(t, err)
	defer files.Close()
	configOf := func(user string) string {
		local, remote := filepath.Join(probe.OpenDir(t, c.Dir()), "config.json"), "/user/alice/"+user+".json"
		must(t, os.WriteFile(local, []byte(registry.ClientConfig(user, imagelab.Password(user))), 0o600))
		c.client.do(t, call{Method: "upload", From: "file://" + local, To: c.Setting("fs.defaultFS") + remote}, nil)
		must(t, errors.Join(files.Chown(remote, user, user), files.Chmod(remote, 0o600)))
		return "DOCKER_CLIENT_CONFIG=" + remote
	}
	must(t, files.Chmod("/user/alice", 0o755))
	alices, bobs, alice, bob := configOf("alice"), configOf("bob"), n.submit("alice"), n.submit("bob")

	first := alice.start(inImage("docker", private, "cat /secret; trap 'echo stopped; exit 3' USR1; "+pause, alices))
	first.awaitOutput("paused\n")
	bob.start(inImage("docker", private, "true")).wantExit(-1000, "wants credentials")
	bob.start(inImage("docker", private, "true", bobs)).wantExit(-1000, "has refused the job's credentials")
	bob.start(inImage("docker", private, "true", alices)).wantExit(-1000, "the client config", "ermission denied")
	bob.start(inImage("docker", borrowing, "true", bobs)).wantExit(-1000, imagelab.Hash(secret), "does not have it")
	cached, err := filepath.Glob(n.path("local?/filecache/*/sha256:" + imagelab.Hash(secret) + "/secret"))
	if err != nil || len(cached) != 1 {
		t.Fatalf("the private layer is cached as %q, %v", cached, err)
	}
	for _, visibility := range []string{"PUBLIC", "APPLICATION"} {
		bob.start(script("cat taken", resource{Link: "taken", URL: "file://" + cached[0], Type: "FILE", Visibility: visibility})).wantExit(-1000)
	}
	bob.start(inImage("docker", open, "cat /etc/release; ! cat /secret "+cached[0])).wantExit(0)
	if layers, _ := filepath.Glob(n.path("local?/filecache/*/sha256:*/bin")); len(layers) != 1 {
		t.Errorf("the layer that both images have is cached as %q", layers)
	}
	for variable, phrase := range map[string]string{
		"DOCKER_RUN_PRIVILEGED_CONTAINER=true": "no privileged container", "DOCKER_IMAGE=elsewhere.test/app": "docker.trusted.registries",
	} {
		wantPhrases(t, bob.allocate().refusal(call{Method: "start", Launch: new(inImage("docker", open, "true", variable))}), phrase)
	}

	registry.Stop()
	n.submit("alice").start(inImage("docker", private, "cat /secret", alices)).wantExit(0)
	n.submit("bob").start(inImage("docker", private, "true", bobs)).wantExit(-1000, "cannot be reached")
	meanwhile := bob.start(inImage("docker", open, pause+"exit 43"))
	meanwhile.awaitOutput("paused\n")
	n.crash()
	meanwhile.resume()
	n.start()
	meanwhile.wantExit(43)
	first.stop()
	first.wantExit(3)
	first.wantOutput("of alice\npaused\nstopped\n")
}

func (c *cluster) runsStoredImages(t *testing.T) {
	store := shellImage(t, imagelab.Layer(t, imagelab.Entry{Name: "etc/.wh.release"})).WriteStore(t, probe.OpenDir(t, c.Dir()), "app:1")
	c.client.do(t, call{Method: "upload", From: "file://" + store, To: c.Setting("fs.defaultFS") + "/runc-root"}, nil)
	n := c.startNode(t, withoutPool, allowImages, "yarn.nodemanager.runtime.linux.type=runc", "yarn.nodemanager.runtime.linux.runc.image-name=app:1")
	app := n.submit("alice")
	byDefault := app.start(script(`echo $(id -u) $JAVA_HOME /etc/*; exit 9`))
	byDefault.wantExit(9)
	byDefault.wantOutput(fmt.Sprintln(pool.SharedUID, "/its/java /etc/group /etc/hosts /etc/passwd /etc/resolv.conf"))
	app.start(inImage("runc", "app:2", "true")).wantExit(-1000, "the tag is not in /runc-root/image-tag-to-hash")
	app.start(inImage("default", "", "test ! -e /enter")).wantExit(0)
}

func (c *cluster) shufflesAndRetriesInImages(t *testing.T) {
	registry, port := imagelab.StartRegistry(t), c.SparePort()
	image := registry.Push(t, "open/app", shellImage(t))
	n := c.startNode(t, allowImages, "docker.trusted.registries="+registry.Host, "yarn.nodemanager.aux-services=spark_shuffle",
		"spark.shuffle.service.port="+port, "yarn.nodemanager.container-retry-minimum-interval-ms=10")
	alice := n.submit("alice")
	blocks := n.path("local1/usercache/alice/appcache/" + alice.id + "/blocks")
	l := inImage("docker", image, "mkdir -p "+blocks+"/00; cat /etc/release >>"+blocks+"/00/rdd_0_0; [ -e again ] || { touch again; exit 7; }; "+
		tellSpark(port, sparkCall(2, alice.id, "1", 1, blocks, 1, "sort")))
	l.Services, l.Retries = map[string]string{"spark_shuffle": ""}, 1
	executor := alice.start(l)
	executor.wantExit(0)
	executor.wantOutput("4\n")
	wantPhrases(t, askSpark(t, port, sparkCall(0, alice.id, "1", 1, "rdd_0_0"), sparkFrame(byte(0), int64(1), 0)), "base\nbase\n")
	alice.finish()
	n.awaitReturnOf(n.plot.FirstUID)
}
