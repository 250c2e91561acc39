package lab

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// BuildBobbin compiles the static bobbin binary into dir, and returns its path.
// The working directory must lie inside the module.
func BuildBobbin(dir string) (string, error) {
	binary, err := filepath.Abs(filepath.Join(dir, "bobbin"))
	if err != nil {
		return "", err
	}
	// Stamping needs git, which refuses a checkout that another account owns.
	build := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "bobbin/cmd/bobbin")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if err := runToEnd(build); err != nil {
		return "", fmt.Errorf("build bobbin: %w", err)
	}
	return binary, nil
}

// StartBobbin runs "binary serve" on the lab's configuration, with args added, as the daemon
// Bobbin. It does not wait for the node to register; AwaitNodes does.
func (l *Lab) StartBobbin(binary string, args ...string) error {
	cmd := exec.Command(binary, append([]string{"serve", "--conf", l.ConfDir()}, args...)...)
	cmd.Env = l.Env()
	// SIGTERM lets an orphaned Bobbin remove its containers and cgroups.
	if err := l.launch(Bobbin, cmd, syscall.SIGTERM); err != nil {
		return fmt.Errorf("start %s: %w", Bobbin, err)
	}
	return nil
}
