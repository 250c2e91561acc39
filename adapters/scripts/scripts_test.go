package scripts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bobbin/domain"
)

func run(t *testing.T, timeout time.Duration, code string, args ...string) (domain.ScriptResult, error) {
	t.Helper()
	return Runner{}.RunScript(t.Context(), domain.RunScript{Script: domain.Script{
		Path: "/bin/sh", Args: append([]string{"-c", code, "script"}, args...), Timeout: timeout,
	}})
}

func TestOutputAndCodeComeBack(t *testing.T) {
	for code, want := range map[string]domain.ScriptResult{
		`echo "$1"; echo noise >&2`:                              {Output: "a; $(b)\n"},
		`echo ERROR; exit 3`:                                     {Output: "ERROR\n", Code: 3},
		`head -c 1M /dev/zero | tr '\0' x`:                       {Output: strings.Repeat("x", maxOutput)},
		`(while echo; do sleep 0.1; done >&3) 3>&1 >/dev/null &`: {},
	} {
		got, err := run(t, time.Hour, code, "a; $(b)")
		if want.Output == "" {
			got.Output = strings.TrimSpace(got.Output)
		}
		if err != nil || got != want {
			t.Errorf("%s: got code %d, %.40q and %v", code, got.Code, got.Output, err)
		}
	}
}

func TestAScriptThatHangsIsKilledWithItsChildren(t *testing.T) {
	pidFile := filepath.Join(t.TempDir(), "pid")
	for timeout := 50 * time.Millisecond; ; timeout *= 2 { // until it has had time to start one
		_, err := run(t, timeout, `sleep 1000 & echo $! > "$1"; wait`, pidFile)
		if err == nil || !strings.Contains(err.Error(), "timed out") {
			t.Fatalf("got the error %v", err)
		}
		if pid, _ := os.ReadFile(pidFile); len(pid) > 0 {
			// Its output is closed only once the child has gone too.
			if cmdline, _ := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/cmdline"); len(cmdline) > 0 {
				t.Errorf("the child %s lives on", pid)
			}
			return
		}
	}
}

func TestAScriptThatCannotStartFails(t *testing.T) {
	_, err := Runner{}.RunScript(t.Context(), domain.RunScript{Script: domain.Script{Path: "/no/such/script", Timeout: time.Hour}})
	if err == nil || !strings.Contains(err.Error(), "/no/such/script") {
		t.Errorf("got the error %v", err)
	}
}
