package lab

import (
	"os"
	"strings"
	"testing"
)

// Hadoop's own node is the control: a job that fails here is the lab's fault, not Bobbin's.
func TestHadoopRunsDistributedShell(t *testing.T) {
	l := ForTest(t, Options{}, NameNode, DataNode, ResourceManager, NodeManager)
	if err := l.MakeHome("alice"); err != nil {
		t.Fatal(err)
	}
	output, err := l.Command(t.Context(), "alice", "dshell",
		"-shell_command", "true", "-master_memory", "512", "-container_memory", "64").CombinedOutput()
	if err != nil || !strings.Contains(string(output), "appUser=alice") {
		t.Fatalf("DistributedShell as alice: %v\n%s", err, output)
	}

	if err := l.Stop(NodeManager); err != nil {
		t.Fatal(err)
	}
	if err := l.AwaitNodes(t.Context(), 0); err != nil {
		t.Error(err)
	}
}

func TestLabsShareNoAddress(t *testing.T) {
	first, second := ForTest(t, Options{}), ForTest(t, Options{})
	seen := map[string]bool{}
	for _, key := range listeners {
		for _, address := range []string{first.Setting(key), second.Setting(key)} {
			if seen[address] || !strings.HasPrefix(address, "localhost:") {
				t.Errorf("%s = %s, want a loopback address of its own", key, address)
			}
			seen[address] = true
		}
	}
}

func TestAttachReadsTheSettingsBack(t *testing.T) {
	const key, value = "bobbin.example", "<a & b>"
	attached, err := Attach(ForTest(t, Options{Settings: map[string]string{key: value}}).Dir())
	if err != nil {
		t.Fatal(err)
	}
	if got := attached.Setting(key); got != value {
		t.Errorf("%s = %q, want %q", key, got, value)
	}
}

func TestCloseRemovesOnlyATemporaryFolder(t *testing.T) {
	for _, dir := range []string{"", t.TempDir()} {
		l := ForTest(t, Options{Dir: dir})
		if err := l.Close(); err != nil {
			t.Fatal(err)
		}
		if _, err := os.Stat(l.ConfDir()); (err == nil) != (dir != "") {
			t.Errorf("with Dir %q, after Close: stat returns %v", dir, err)
		}
	}
}

func TestWaitingEndsWhenADaemonDies(t *testing.T) {
	l := ForTest(t, Options{})
	// The shell takes "serve" for a script, and fails to open it.
	if err := l.StartBobbin("sh"); err != nil {
		t.Fatal(err)
	}
	if err := l.AwaitNodes(t.Context(), 1); err == nil || !strings.Contains(err.Error(), "serve") {
		t.Errorf("AwaitNodes returned %v, want the dead daemon's last words", err)
	}
	if err := l.Stop(Bobbin); err == nil {
		t.Error("Stop hid Bobbin's exit status")
	}
}

func TestStartNamesAMissingMaster(t *testing.T) {
	err := ForTest(t, Options{}).Start(DataNode)
	if err == nil || !strings.Contains(err.Error(), "needs namenode") {
		t.Errorf("Start(DataNode) returned %v", err)
	}
}
