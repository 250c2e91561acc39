package gpus

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/scenarios/internal/imagelab"
	"bobbin/scenarios/internal/probe"
)

// writeSpec describes the GPUs as nvidia-ctk would, but shows every container the last one too, which the kernel must then bar.
func (h *host) writeSpec(library string) string {
	text := "cdiVersion: 0.5.0\nkind: nvidia.com/gpu\ndevices:\n"
	for i, device := range h.Paths() {
		text += fmt.Sprintf("- {name: \"%d\", containerEdits: {deviceNodes: [{path: /dev/nvidia%[1]d, hostPath: %s}]}}\n", i, device)
	}
	text += fmt.Sprintf(`containerEdits:
  env: [NVIDIA_VISIBLE_DEVICES=void]
  deviceNodes: [{path: /dev/nvidia3, hostPath: %s}]
  mounts: [{hostPath: %s, containerPath: /opt/driver/library.so.1.2.3}]
  hooks: [{hookName: createContainer, path: /no/such/hook, args: [hook, update-ldcache, --folder, /opt/driver]}]
`, h.Paths()[3], library)
	dir := probe.OpenDir(h.t, "/var/lib")
	must(h.t, os.WriteFile(filepath.Join(dir, "nvidia.yaml"), []byte(text), 0o644))
	return "-Dbobbin.gpu.cdi-dirs=" + dir
}

// The driver's stand-in is a library that the image's bash needs and lacks, so only the real loader can pass this.
func TestCDISuppliesTheDriverInAnImage(t *testing.T) {
	h, files := newHost(t), imagelab.HostBash(t)
	at := slices.IndexFunc(files, func(file imagelab.Entry) bool { return strings.Contains(file.Name, "libtinfo") })
	library := "/" + files[at].Name
	config := imagelab.Config{Env: []string{"NVIDIA_VISIBLE_DEVICES=all"}}
	image := imagelab.New(t, config, imagelab.Layer(t, slices.Delete(files, at, at+1)...)).WriteLayout(t, filepath.Join(h.plot.Dir, "layout"))
	spec, file := h.writeSpec(library), filepath.Join(h.plot.Dir, "workload.yaml")

	script := "echo /dev/nvidia*; " + probe.TryGPUs("/dev/nvidia*") + `echo "$NVIDIA_VISIBLE_DEVICES $LD_LIBRARY_PATH"`
	for _, entryPoint := range []bool{true, false} {
		must(t, os.WriteFile(file, fmt.Appendf(nil, `applications:
- {user: alice, gpus: 2, image: %s, command: [bash, -c, %q], env: {LD_LIBRARY_PATH: /own, YARN_CONTAINER_RUNTIME_DOCKER_RUN_OVERRIDE_DISABLE: "%t"}}
`, image, script, entryPoint), 0o644))
		h.want(0, []string{spec, "-f", file}, "] /dev/nvidia0 /dev/nvidia1 /dev/nvidia3\n", "GPUs: open open no\n", "GPU-1,GPU-0 /own:/usr/local/nvidia/lib64\n")
	}
	command := []string{"--image", image, "--", "bash", "-c", "true"}
	h.want(127, append([]string{spec, withPlugin}, command...), "libtinfo")
	h.want(1, append([]string{"-Dbobbin.gpu.cdi-dirs=/no/such/directory", "--gpus", "1"}, command...), "no CDI file in /no/such/directory")
	h.want(1, append([]string{h.writeSpec("/an/older/driver"), "--gpus", "1"}, command...), `"/an/older/driver", which the host lacks`)
}

func TestTheDoctorLooksForCDIFiles(t *testing.T) {
	h := newHost(t)
	diagnose := func(specs string) string {
		cmd := h.command(withPlugin, specs, "-Dyarn.nodemanager.runtime.linux.allowed-runtimes=default,runc",
			"-Dyarn.nodemanager.hostname=127.0.0.1", "-Dyarn.resourcemanager.resource-tracker.address=127.0.0.1:1")
		cmd.Args[1] = "doctor"
		output, _ := cmd.CombinedOutput() // which fails for want of a ResourceManager
		return string(output)
	}
	if said := diagnose(h.writeSpec("/bin/sh")); !strings.Contains(said, "4 to lease") || strings.Contains(said, "nvidia-ctk") {
		t.Errorf("with a CDI file, the doctor says:\n%s", said)
	}
	if said := diagnose("-Dbobbin.gpu.cdi-dirs=/no/such/directory"); !strings.Contains(said, "nvidia-ctk cdi generate") {
		t.Errorf("without one, the doctor says:\n%s", said)
	}
}
