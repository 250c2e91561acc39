//go:build manual

package manual

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

func TestMain(m *testing.M) {
	// The pages have fixed ports and firewall rules.
	if links, err := net.Interfaces(); err != nil || len(links) != 1 || links[0].Flags&net.FlagUp != 0 {
		fmt.Println("these tests need a new network namespace; run .ci/task manual")
		os.Exit(1)
	}
	if output, err := exec.Command("ip", "link", "set", "lo", "up").CombinedOutput(); err != nil {
		fmt.Printf("%v: %s", err, output)
		os.Exit(1)
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

// home exists only in a machine, so no command can start on the host by mistake.
const home = "/home/of-the-manual"

// top is the project's folder.
var top, _ = filepath.Abs("../../..")

// machine is a worker with its own root and systemd. It also stands for the ResourceManager's host, and for a user's.
type machine struct {
	*probe.Plot
	t       *testing.T
	systemd int
	// env is that of root's login.
	env []string
}

// newMachine shares some paths with the host.
func newMachine(t *testing.T, shared ...string) *machine {
	t.Helper()
	probe.NeedRoot(t)
	m := &machine{Plot: probe.NewPlot(t), t: t, env: []string{"HOME=" + home, "LANG=C.UTF-8", "PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}}
	log, err := os.Create(m.Dir + "/systemd.log")
	must(t, err)
	defer log.Close()
	boot := exec.Command("unshare", append([]string{"--mount", "--propagation", "private", "testdata/machine.sh", m.Dir, m.Cgroup}, shared...)...)
	boot.Stdout, boot.Stderr = log, log
	process := lab.Start(t, boot)
	m.systemd = boot.Process.Pid
	if !process.Reaches(t, "systemd to answer", func() bool { return m.command("systemctl is-active basic.target").Run() == nil }) {
		t.Fatalf("the machine has not booted:\n%s", read(t, log.Name()))
	}
	t.Cleanup(func() {
		if t.Failed() {
			logs, _ := m.try("tail -n 30 /var/log/units/*")
			t.Log(logs)
		}
		probe.EmptyCgroup(t, m.Cgroup)
	})
	m.shell(`echo "127.0.0.1 localhost $(hostname) worker1" > /etc/hosts`)
	m.write("/usr/local/bin/journalctl", "#!/bin/sh\nexec cat /var/log/units/\"$2\"\n")
	return m
}

// command is in the plot's cgroup, so the end of the test ends all that it starts.
func (m *machine) command(script string) *exec.Cmd {
	cmd := exec.Command("nsenter", "--mount", "--cgroup", "--target", fmt.Sprint(m.systemd), "--wdns="+home, "bash", "-e", "-o", "pipefail", "-c", script)
	cmd.Env, cmd.SysProcAttr = m.env, &syscall.SysProcAttr{}
	if _, err := os.Stat(m.Cgroup + "/machine/init.scope"); err != nil {
		cmd.Err = err
	} else {
		probe.InCgroup(m.t, cmd, m.Cgroup+"/machine/init.scope")
	}
	return cmd
}

func (m *machine) try(script string) (string, error) {
	output, err := m.command(script).CombinedOutput()
	return string(output), err
}

func (m *machine) shell(script string) string {
	m.t.Helper()
	output, err := m.try(script)
	if err != nil {
		m.t.Fatalf("%s\n%v: %s", script, err, output)
	}
	return output
}

// await repeats a script until it succeeds.
func (m *machine) await(script string) {
	m.t.Helper()
	probe.Await(m.t, script, func() bool { return m.command(script).Run() == nil })
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// write makes a file that all can read and run.
func (m *machine) write(path, content string) {
	m.t.Helper()
	m.shell("printf %s " + quote(content) + " | install -D /dev/stdin " + quote(path))
}

// configure adds properties to a site file, where they beat earlier ones.
func (m *machine) configure(file, properties string) {
	m.t.Helper()
	m.shell(fmt.Sprintf(`file=/etc/hadoop/conf/%s; test -e $file || echo '<configuration>' > $file
		sed -i 's#</configuration>##' $file; printf '%%s</configuration>\n' %s >> $file`, file, quote(properties)))
}

// set adds KEY=VALUE to yarn-site.xml.
func (m *machine) set(settings ...string) {
	m.t.Helper()
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		m.configure("yarn-site.xml", fmt.Sprintf("<property><name>%s</name><value>%s</value></property>\n", key, value))
	}
}
