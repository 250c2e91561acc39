package script

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bobbin/ports"
)

// ownPid is in what a command prints.
var ownPid = regexp.MustCompile(`JVM_PID=.*`)

// asParent runs a script, or a shortcut in its place, as a container's parent does. It returns what the last bash is started with.
func asParent(t *testing.T, shell string, text []byte, shortcut string) string {
	t.Helper()
	dir := t.TempDir()
	const last, spy = `/bin/bash -c`, `/bin/sh -c 'test "$JVM_PID" = $$ || echo other pid; ulimit -n; umask; printf "%s\n" "$@"; /usr/bin/env -0' spy -c`
	if err := os.WriteFile(dir+"/"+Name, []byte(strings.Replace(string(text), "exec "+last, "exec "+spy, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	program := `(exec /bin/bash "$0/` + Name + `"); :`
	if shortcut != "" {
		program = `(eval "$1"; exec ` + strings.TrimSuffix(spy, " -c") + ` "$@"); :`
	}
	parent := exec.CommandContext(t.Context(), shell, "-c", program, dir, shortcut)
	parent.Env, parent.Dir = []string{"GIVEN=secret"}, "/"
	output, err := parent.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	lines := strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 || r == '\n' })
	// The last bash sets these anew.
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "SHLVL=") || strings.HasPrefix(line, "_=") })
	slices.Sort(lines)
	return ownPid.ReplaceAllString(strings.Join(lines, "\n"), "JVM_PID")
}

func FuzzAShortcutDoesWhatTheScriptDoes(f *testing.F) {
	f.Add("CLASSPATH", "$CLASSPATH<CPS>{{PWD}}/*:${HOME}x:$UNSET", "java -Dkill='kill %p' $CLASSPATH 1> <LOG_DIR>/out", "")
	f.Add("PATH", "$PATH:/it's", "echo $PATH; a\n\tb é", "/forced:$HOME")
	f.Add("PATH", "", "echo ${PATH}", "/forced")
	f.Add("LD_LIBRARY_PATH", "$LD_LIBRARY_PATH:~/lib", "! # * {a,b}", "")
	f.Add("SHELL", "/bin/bash", "$SHELL", "")
	for _, needsBash := range []string{"$RANDOM", "$$", "$1", "${A:-b}", "$(id)", "`id`", `\$A`, `"a"`, "$JVM_PID", "$GIVEN", "$", "${A", "$_", "$HOSTNAME"} {
		f.Add("A", needsBash, "true", "")
		f.Add("A", "a", needsBash, "")
	}
	for _, name := range []string{"UID", "IFS", "OPTIND", "LC_ALL", "LD_PRELOAD", "a.b", "SHLVL", "PS1"} {
		f.Add(name, "x", "$A", "")
	}
	f.Fuzz(func(t *testing.T, name, value, command, forced string) {
		settings := Settings{Inherited: []Variable{{Name: "PATH", Value: "/node"}}, ShellPathFirst: true, Umask: "0002", ForcePath: forced}
		owned := []Variable{{Name: "HOME", Value: `/a'b"$c`}, {Name: "PWD", Value: "/"}, {Name: "GIVEN", Given: true}}
		launch := &ports.LaunchContext{Commands: []string{command}, Env: env{name: value, "B": "$" + name}}
		shortcut := settings.Shortcut(launch, owned, "/logs")
		if shortcut == "" {
			return // and nothing of it is run
		}
		text := settings.Write(launch, owned, "/logs")
		want := asParent(t, "/bin/sh", text, "")
		for _, shell := range []string{"/bin/sh", "/bin/bash"} { // which is the other on some hosts
			if got := asParent(t, shell, text, shortcut); got != want {
				t.Errorf("under %s the shortcut gives\n%s\n\nand the script\n%s", shell, got, want)
			}
		}
	})
}

func TestTheLaunchesOfFrameworksHaveAShortcut(t *testing.T) {
	launch := &ports.LaunchContext{
		Commands: []string{"{{JAVA_HOME}}/bin/java", "-XX:OnOutOfMemoryError='kill %p'", "-Djava.io.tmpdir=$PWD/tmp", "1><LOG_DIR>/stdout"},
		Env:      env{"CLASSPATH": "{{PWD}}<CPS>$HADOOP_CONF_DIR", "SHELL": "/bin/bash", "LD_LIBRARY_PATH": "$PWD:$LD_LIBRARY_PATH"},
	}
	if new(Settings).Shortcut(launch, []Variable{{Name: "PWD", Value: "/work"}}, "/logs") == "" {
		t.Error("it has none")
	}
}
