package lab

import (
	"testing"

	"bobbin/scenarios/internal/probe"

	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

// BuildBobbin compiles the static bobbin binary into dir, and returns its path.
// The working directory must lie inside the module. A guest has no Go, and names one to copy in BOBBIN_BINARY.
func BuildBobbin(dir string) (string, error) {
	binary, err := filepath.Abs(filepath.Join(dir, "bobbin"))
	if err != nil {
		return "", err
	}
	// Stamping needs git, which refuses a checkout that another account owns.
	build := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "bobbin/cmd/bobbin")
	if given := os.Getenv("BOBBIN_BINARY"); given != "" {
		build = exec.Command("cp", given, binary)
	}
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if err := runToEnd(build); err != nil {
		return "", fmt.Errorf("build bobbin: %w", err)
	}
	return binary, nil
}

// RunWithBobbin runs a package's tests with one binary, which every account can run.
func RunWithBobbin(m *testing.M, binary *string) {
	dir, err := probe.MakeOpenDir("/tmp")
	if err == nil {
		defer os.RemoveAll(dir)
		*binary, err = BuildBobbin(dir)
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

// StartBobbin runs "binary serve", with args added, as the daemon Bobbin. Its environment holds only
// JAVA_HOME and HADOOP_HOME. It does not wait for the node to register; AwaitNodes does.
func (l *Lab) StartBobbin(binary string, args ...string) error {
	return l.startNode(Bobbin, binary, args)
}

// StartSecondBobbin is StartBobbin for the daemon SecondBobbin, which has addresses, directories and uids of its own.
func (l *Lab) StartSecondBobbin(binary string, args ...string) error {
	var own []string
	for _, key := range slices.Sorted(maps.Keys(l.secondNode)) {
		own = append(own, "-D", key+"="+l.secondNode[key])
	}
	return l.startNode(SecondBobbin, binary, append(own, args...))
}

// NumberedBobbin is one of any number of nodes. Whoever starts it must stop it.
func NumberedBobbin(number int) Daemon { return Daemon(fmt.Sprint(Bobbin, "-", number)) }

// StartNumberedBobbin lets the kernel choose the node's ports. The args must give it directories and uids.
func (l *Lab) StartNumberedBobbin(number int, binary string, args ...string) error {
	return l.startNode(NumberedBobbin(number), binary, append([]string{
		"-Dyarn.nodemanager.address=127.0.0.1:0", "-Dyarn.nodemanager.webapp.address=127.0.0.1:0", "-D" + shufflePortKey + "=0",
	}, args...))
}

// SecondNodeSetting is Setting as SecondBobbin sees it.
func (l *Lab) SecondNodeSetting(key string) string { return cmp.Or(l.secondNode[key], l.Setting(key)) }

func (l *Lab) startNode(daemon Daemon, binary string, args []string) error {
	cmd := exec.Command(binary, append([]string{"serve"}, args...)...)
	cmd.Env = l.nodeEnv()
	// SIGTERM lets an orphaned Bobbin remove its containers and cgroups.
	if err := l.launch(daemon, cmd, syscall.SIGTERM); err != nil {
		return fmt.Errorf("start %s: %w", daemon, err)
	}
	return nil
}
