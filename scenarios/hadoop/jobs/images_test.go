//go:build frameworks

package jobs

import (
	"archive/tar"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/scenarios/internal/imagelab"
	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

// imagePython is a path that the host lacks.
const imagePython = "/opt/only-in-the-image/python"

// The driver has its image from a registry, and the executors theirs from runC's store, which the nodes read with their own logins.
func TestPySparkInImages(t *testing.T) {
	root, err := os.ReadFile(os.Getenv("LAB_PYTHON_ROOT"))
	if err != nil {
		t.Fatalf("`.ci/task images` makes $LAB_PYTHON_ROOT: %v", err)
	}
	image := imagelab.New(t, imagelab.Config{Env: []string{"JAVA_HOME=/usr/lib/jvm/default-java"}},
		root, imagelab.Layer(t, imagelab.Entry{Name: imagePython[1:], Type: tar.TypeSymlink, Link: "/usr/bin/python3"}))
	registry := imagelab.StartRegistry(t)
	name := registry.Push(t, "open/python", image)
	spark, err := lab.InstallSpark()
	must(t, err)

	c := startMasters(t, production())
	c.launch(t, "", "fs", "-put", image.WriteStore(t, probe.OpenDir(t, c.Dir()), "python:1", "-comp", "zstd", "-Xcompression-level", "1"), "/runc-root").wait()
	const key = "yarn.nodemanager.runtime.linux."
	shown := []string{c.Dir(), filepath.Join(spark.Home, "jars")}
	mounts := shown[0] + ":" + shown[0] + "," + shown[1] + ":" + shown[1]
	settings := []string{key + "allowed-runtimes=docker,runc", "docker.trusted.registries=" + registry.Host}
	for _, runtime := range []string{"docker", "runc"} {
		settings = append(settings, runtime+".allowed.ro-mounts="+strings.Join(shown, ","), key+runtime+".default-ro-mounts="+mounts)
	}
	c.addNode(t, lab.Bobbin, c.StartBobbin, settings...)
	c.addNode(t, lab.SecondBobbin, c.StartSecondBobbin, settings...)
	must(t, c.AwaitNodes(t.Context(), len(c.nodes)))

	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/greeting.txt", []byte("hello"), 0o644))
	must(t, exec.Command("tar", "-C", dir, "-czf", dir+"/data.tgz", "greeting.txt").Run())
	job := c.sparkSubmit(t, []string{
		"spark.pyspark.python=" + imagePython, "spark.scheduler.minRegisteredResourcesRatio=1",
		"spark.yarn.appMasterEnv.YARN_CONTAINER_RUNTIME_TYPE=docker", "spark.yarn.appMasterEnv.YARN_CONTAINER_RUNTIME_DOCKER_IMAGE=" + name,
		"spark.executorEnv.YARN_CONTAINER_RUNTIME_TYPE=runc", "spark.executorEnv.YARN_CONTAINER_RUNTIME_RUNC_IMAGE=python:1",
	}, "--num-executors", "2", "--archives", dir+"/data.tgz#data", "testdata/residues.py")
	c.finish(t, job)
	wantPhrases(t, c.launch(t, "alice", "logs", "-applicationId", job.app(), "-log_files", "stdout").wait(),
		"sums [(0, 1666683333), (1, 1666616667), (2, 1666650000)]\n", "executors say [('alice', 'hello')]\n")
	c.awaitFreePools(t)
}
