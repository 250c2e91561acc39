//go:build guest

package install

import (
	"fmt"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
)

// format is a kind of package, with the manual's commands for it.
type format struct{ install, upgrade, remove string }

var (
	deb = format{
		install: "apt-get install --yes /srv/bobbin_1.0.0_amd64.deb",
		upgrade: "apt-get install --yes /srv/bobbin_1.0.1_amd64.deb",
		remove:  "apt-get remove --yes bobbin",
	}
	rpm = format{ // whose database has none of Debian's packages
		install: "rpm --upgrade --nodeps /srv/bobbin-1.0.0-1.x86_64.rpm",
		upgrade: "rpm --upgrade --nodeps /srv/bobbin-1.0.1-1.x86_64.rpm",
		remove:  "rpm --erase bobbin",
	}
	tarball = format{
		install: "tar -C /usr/local -xf /srv/bobbin-1.0.0-linux-amd64.tar.gz; systemctl daemon-reload",
		upgrade: "tar -C /usr/local -xf /srv/bobbin-1.0.1-linux-amd64.tar.gz; systemctl daemon-reload; systemctl try-restart bobbin",
		remove: `systemctl disable --now bobbin; systemctl stop bobbin-containers
			tar -tf /srv/bobbin-1.0.1-linux-amd64.tar.gz | (cd /usr/local && xargs rm); systemctl daemon-reload`,
	}
)

// worker is a guest that is the only node of a ResourceManager.
type worker struct {
	*guest
	lab   *lab.Lab
	alice *master
}

func TestUnderSystemd(t *testing.T) {
	packages := t.TempDir()
	pack(t, packages, "1.0.0", "amd64")
	pack(t, packages, "1.0.1", "amd64")
	for _, c := range []struct {
		name, kernelFlags, cgroups string
		format
	}{
		{"deb", "", "cgroup2fs", deb},
		{"rpm-hybrid", "systemd.unified_cgroup_hierarchy=0", "tmpfs", rpm},
		{"tarball-v1", "systemd.unified_cgroup_hierarchy=0 systemd.legacy_systemd_cgroup_controller=1", "tmpfs", tarball},
		{"tarball", "", "cgroup2fs", tarball},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := &worker{lab: lab.ForTest(t, lab.Options{LogLevel: "WARN", Settings: map[string]string{"fs.defaultFS": "file:///"}}, lab.ResourceManager)}
			w.guest = boot(t, w.lab, packages, c.kernelFlags)
			w.do("stat -fc %T /sys/fs/cgroup", c.cgroups)
			w.install(c.format)
			w.alice = submit(t, w.lab)
			w.keepsContainers(c.format)
			if c.format == deb {
				w.comesBackAfterAReboot()
			}
			w.remove(c.format)
		})
	}
}

func (w *worker) configure(settings ...string) {
	text := "<configuration>\n"
	for _, setting := range append([]string{
		"yarn.resourcemanager.resource-tracker.address=" + managerInGuest, "yarn.nodemanager.hostname=localhost", "yarn.nodemanager.bind-host=0.0.0.0",
		"yarn.nodemanager.linux-container-executor.secure-mode.use-pool-user=true", "bobbin.pool.uid-range=1900000001-1900000004",
		"yarn.nodemanager.local-dirs=/var/lib/yarn/local", "yarn.nodemanager.recovery.dir=/var/lib/yarn/recovery",
	}, settings...) {
		key, value, _ := strings.Cut(setting, "=")
		text += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>\n", key, value)
	}
	w.do("mkdir -p /etc/hadoop/conf; echo '" + text + "</configuration>' >/etc/hadoop/conf/yarn-site.xml")
}

const inquire = "bobbin --conf /etc/hadoop/conf "

func (w *worker) install(f format) {
	w.do(f.install)
	w.do("bobbin version", "bobbin 1.0.0")
	w.do("systemctl show -p ActiveState,UnitFileState bobbin", "ActiveState=inactive", "UnitFileState=disabled")
	if complaints := w.do("systemd-analyze verify bobbin.service bobbin-containers.service"); complaints != "" {
		w.t.Errorf("systemd says of the units: %s", complaints)
	}
	w.do("man bobbin", "bobbin serve")
	w.do("source /usr/share/bash-completion/bash_completion; __load_completion bobbin; complete -p bobbin", "__start_bobbin")
	search := ""
	if f == rpm { // where the systems that use rpm look, and Debian does not
		search = "fpath+=/usr/share/zsh/site-functions; "
	}
	w.do(`zsh -c '`+search+`autoload compinit; compinit -D; echo $_comps[bobbin]'`, "_bobbin")
	if search = ""; f == tarball {
		search = "XDG_DATA_DIRS=/usr/local/share:/usr/share "
	}
	w.do(search+`fish -c 'complete -C "bobbin ser"'`, "serve")

	w.configure() // without the fixed port that recovery needs
	w.do("if systemctl start bobbin; then exit 1; fi; systemctl stop bobbin; journalctl --sync; journalctl -u bobbin", "yarn.nodemanager.address")
	w.configure("yarn.nodemanager.address=" + w.lab.Setting("yarn.nodemanager.address"))
	w.do("systemctl reset-failed; systemctl enable --now bobbin; " + inquire + "pool ls") // which answers only if it was ready
	must(w.t, w.lab.AwaitNodes(w.t.Context(), 1))
}

// waiter returns a container that exits with a status once told to, and its process.
func (w *worker) waiter(status int) (id, pid string) {
	w.t.Helper()
	id = w.alice.start(fmt.Sprintf(`test "$(whoami)" = alice && echo $$ >"$LOG_DIRS/pid" && until test -e "/srv/$CONTAINER_ID"; do sleep 1; done && exit %d`, status))
	file := "/var/log/bobbin/userlogs/*/" + id + "/pid"
	w.await("test -s " + file)
	return id, w.do("cat " + file)
}

func (w *worker) keepsContainers(f format) {
	survivor, pid := w.waiter(7)
	w.do("ps -o uid=,unit:40= "+pid, "1900000001", "bobbin-containers.service")
	outlives := func(what, script string, restarts bool) {
		w.t.Helper()
		const warden = "systemctl show --value -p MainPID bobbin"
		before := w.do("systemctl reset-failed; " + warden)
		w.do(script)
		if restarts {
			w.await(fmt.Sprintf(`test "$(%s)" != %s && systemctl --quiet is-active bobbin`, warden, before))
		} else if now := w.do(warden); now != before {
			w.t.Errorf("%s: the warden was %s, and is %s", what, before, now)
		}
		w.do("kill -0 " + pid)
		w.await(inquire + "explain " + survivor + " | grep -i running")
		w.t.Log("the container outlived " + what)
	}
	outlives("a reload", "systemctl reload bobbin; systemctl daemon-reload; systemctl daemon-reexec", false)
	outlives("a restart", "systemctl restart bobbin", true)
	outlives("a kill of the warden", "systemctl kill --kill-whom=main --signal=KILL bobbin", true)
	outlives("an upgrade", f.upgrade, true)
	w.do(`/proc/"$(systemctl show --value -p MainPID bobbin)"/exe version`, "bobbin 1.0.1")
	if f == deb {
		w.do("cp /bin/sleep /bin/sleep.new; mv /bin/sleep.new /bin/sleep")
		outlives("needrestart", "needrestart -l -r a | tee /dev/stderr | grep 'restart bobbin-containers'", false)
	}

	quitter, quitterPID := w.waiter(9)
	outlives("a stop", fmt.Sprintf("systemctl stop bobbin; touch /srv/%s; while kill -0 %s; do sleep 0.2; done; systemctl start bobbin", quitter, quitterPID), true)
	w.alice.wantExit(quitter, 9)

	const exceededMemory = -104
	w.alice.wantExit(w.alice.start("head -c 200M /dev/zero | tail"), exceededMemory)
	w.do("if journalctl -u bobbin | grep 'controller\\|by polling\\|left-over'; then exit 1; fi")

	outlives("a kill of the sleeper", `kill -KILL "$(pgrep -xf 'sleep infinity')"`, false)
	w.do("touch /srv/" + survivor)
	w.alice.wantExit(survivor, 7)
	w.alice.wantExit(w.alice.start("true"), 0)
}

func (w *worker) comesBackAfterAReboot() {
	const terminated = 143 // by systemd, as it shuts down
	id, _ := w.waiter(0)
	w.reboot()
	w.await("systemctl is-active bobbin")
	w.alice.wantExit(id, terminated)
}

func (w *worker) remove(f format) {
	_, pid := w.waiter(0)
	w.do(f.remove)
	w.do("if kill -0 " + pid + " || pgrep -f ^bobbin || command -v bobbin || ls /etc/systemd/system/*/bobbin*; then exit 1; fi")
	w.do("systemctl show -p LoadState bobbin", "not-found")
}
