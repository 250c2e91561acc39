//go:build pod

package pod

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

type object = map[string]any

// pod is the manifest's container under runc. It shares the host's network, where the lab is.
type pod struct {
	container
	t       *testing.T
	dir     string
	process *lab.Process
}

// newPod unpacks the image, and gives it what a kubelet would. The flags come after the manifest's.
func newPod(t *testing.T, l *lab.Lab, flags ...string) *pod {
	t.Helper()
	p := &pod{container: readManifest(t), t: t, dir: probe.OpenDir(t, "/var/lib")}
	p.host("sh", "-ec", `mkdir layout; tar -C layout -xf "$0"; umoci unpack --image "layout:$(umoci list --layout layout)" bundle`, os.Getenv("BOBBIN_IMAGE"))
	file := filepath.Join(p.dir, "bundle/config.json")
	text, err := os.ReadFile(file)
	must(t, err)
	var image struct{ Process struct{ Args, Env []string } }
	must(t, json.Unmarshal(text, &image))

	env := image.Process.Env
	for _, variable := range p.Env {
		if variable.Name == "BOBBIN_FLAGS" {
			env = append(env, "BOBBIN_FLAGS="+variable.Value+" "+strings.Join(flags, " "))
		}
	}
	var granted []string
	for _, name := range p.Security.Capabilities.Add {
		granted = append(granted, "CAP_"+name)
	}
	text, err = json.Marshal(object{
		"ociVersion": "1.0.2", "hostname": "localhost",
		"root":   object{"path": "rootfs", "readonly": p.Security.ReadOnlyRoot},
		"mounts": p.mounts(l),
		"process": object{
			"args": image.Process.Args, "env": env, "cwd": "/",
			"capabilities": object{"bounding": granted, "permitted": granted, "effective": granted},
		},
		"linux": object{
			"cgroupsPath":   p.name(), // which is relative, and so beneath the test's own
			"resources":     p.limits(),
			"namespaces":    []object{{"type": "pid"}, {"type": "mount"}, {"type": "ipc"}, {"type": "uts"}},
			"maskedPaths":   strings.Fields("/proc/acpi /proc/kcore /proc/keys /proc/timer_list /proc/scsi /sys/firmware"),
			"readonlyPaths": strings.Fields("/proc/bus /proc/fs /proc/irq /proc/sys /proc/sysrq-trigger"),
		},
	})
	must(t, err)
	must(t, os.WriteFile(file, text, 0o600))
	return p
}

func (p *pod) name() string { return filepath.Base(p.dir) }

func (p *pod) limits() object {
	const period = 100_000
	cores, err := strconv.Atoi(p.Resources.Limits.Cores)
	must(p.t, err)
	gibibytes, err := strconv.Atoi(strings.TrimSuffix(p.Resources.Limits.Memory, "Gi"))
	must(p.t, err)
	return object{
		"cpu": object{"period": period, "quota": cores * period}, "memory": object{"limit": gibibytes << 30},
		"devices": []object{{"allow": false, "access": "rwm"}},
	}
}

func (p *pod) mounts(l *lab.Lab) []object {
	mount := func(kind, source, target, options string) object {
		return object{"type": kind, "source": source, "destination": target, "options": strings.Split(options, ",")}
	}
	all := []object{
		mount("proc", "proc", "/proc", "nosuid,noexec,nodev"), mount("tmpfs", "tmpfs", "/dev", "nosuid,mode=755"),
		mount("devpts", "devpts", "/dev/pts", "nosuid,noexec,newinstance"), mount("tmpfs", "shm", "/dev/shm", "nosuid,nodev,mode=1777"),
		mount("mqueue", "mqueue", "/dev/mqueue", "nosuid,noexec,nodev"), mount("sysfs", "sysfs", "/sys", "nosuid,noexec,nodev,ro"),
		mount("cgroup", "cgroup", "/sys/fs/cgroup", "nosuid,noexec,nodev,ro"),
	}
	// The lab's home is made of links to the jars, and its settings name it.
	for _, shared := range []string{"/etc/hosts", l.Dir(), cmp.Or(os.Getenv("LAB_JARS"), "/var/cache/hadoop-lab")} {
		all = append(all, mount("bind", shared, shared, "rbind,ro"))
	}
	for _, volume := range p.Mounts {
		source := map[string]string{"hadoop": l.Dir(), "conf": l.ConfDir()}[volume.Name]
		if source == "" {
			source = filepath.Join(p.dir, volume.Name)
			must(p.t, os.Mkdir(source, 0))
			must(p.t, os.Chmod(source, 0o777)) // as a kubelet leaves them
		}
		all = append(all, mount("bind", source, volume.Path, map[bool]string{true: "rbind,ro", false: "rbind,rw"}[volume.ReadOnly]))
	}
	return all
}

func (p *pod) runc(args ...string) *exec.Cmd {
	cmd := exec.Command("runc", slices.Concat([]string{"--root", filepath.Join(p.dir, "runc")}, args)...)
	cmd.Dir = p.dir
	return cmd
}

func (p *pod) start() {
	p.t.Helper()
	cmd := p.runc("run", "--bundle", "bundle", p.name())
	cmd.Stdout, cmd.Stderr = p.t.Output(), p.t.Output()
	p.process = lab.Start(p.t, cmd)
	p.t.Cleanup(func() { _ = p.runc("delete", "--force", p.name()).Run() }) // unless it has ended
}

func (p *pod) end(signal string) {
	p.t.Helper()
	output(p.t, p.runc("kill", p.name(), signal))
	probe.Await(p.t, "the pod to end", p.process.HasExited)
}

func (p *pod) exec(command ...string) *exec.Cmd {
	return p.runc(append([]string{"exec", p.name()}, command...)...)
}

// bobbin runs a command as an operator would, by "kubectl exec".
func (p *pod) bobbin(words string) string {
	p.t.Helper()
	return output(p.t, p.exec("sh", "-c", "bobbin "+words+" $BOBBIN_FLAGS"))
}

func (p *pod) host(command ...string) {
	p.t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = p.dir
	output(p.t, cmd)
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, printed[max(len(printed)-4000, 0):])
	}
	return string(printed)
}
