package script

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"bobbin/adapters/launcher"
	"bobbin/ports"
)

type env = map[string]string

func TestScript(t *testing.T) {
	for _, c := range []struct {
		name     string
		settings Settings
		owned    []Variable
		launch   ports.LaunchContext
		want     string
	}{
		{
			name:   "markers are replaced in commands and values",
			launch: ports.LaunchContext{Commands: []string{"echo", "<LOG_DIR>/out", "{{PATHS}}", "<ADD_OPENS>"}, Env: env{"PATHS": "a<CPS>{{B}}", "B": "<LOG_DIR>"}},
			want:   "/logs/out a:/logs",
		},
		{
			name: "Java 17 gets its options", settings: Settings{AddOpens: true},
			launch: ports.LaunchContext{Commands: []string{"echo <ADD_OPENS>"}},
			want: "--add-opens=java.base/java.lang=ALL-UNNAMED --add-exports=java.base/sun.net.dns=ALL-UNNAMED " +
				"--add-exports=java.base/sun.net.util=ALL-UNNAMED",
		},
		{
			name:   "a variable comes after those that it refers to",
			launch: ports.LaunchContext{Commands: []string{"echo $A"}, Env: env{"A": "$B ${C} ${#D}", "B": "b$Z", "C": "c", "D": "four", "Z": "z"}},
			want:   "bz c 4",
		},
		{
			name:   "a cycle is tolerated",
			launch: ports.LaunchContext{Commands: []string{"echo $A $B $SELF"}, Env: env{"A": "a$B", "B": "b$A", "SELF": "s$SELF"}},
			want:   "ab b s",
		},
		{
			name:     "the application overrides what is inherited, and the node overrides the application",
			settings: Settings{Inherited: []Variable{{Name: "A", Value: "node's"}, {Name: "B", Value: "node's"}, {Name: "USER", Value: "yarn"}}}, owned: []Variable{{Name: "USER", Value: "alice"}},
			launch: ports.LaunchContext{Argv: []string{"printenv", "A", "B", "C", "USER"}, Env: env{"B": "app's", "C": "$A $USER", "USER": "root"}},
			want:   "node's\napp's\nnode's alice\nalice",
		},
		{
			name:     "admin values are appended, with references from the application or else the node",
			settings: Settings{Admin: env{"A": "admin", "B": "$OWN $NODES $NEITHER."}, Environment: env{"OWN": "hidden", "NODES": "n"}},
			launch:   ports.LaunchContext{Commands: []string{"echo $A $B"}, Env: env{"A": "app", "OWN": "o"}},
			want:     "app:admin o n .",
		},
		{
			name: "a forced path comes before the application's", settings: Settings{ForcePath: "/site/bin:{{TOOLS}}"},
			launch: ports.LaunchContext{Commands: []string{"echo $PATH"}, Env: env{"PATH": "/app", "TOOLS": "/tools"}},
			want:   "/site/bin:/tools:/app",
		},
		{
			name: "and before the node's", settings: Settings{ForcePath: "/site/bin", Inherited: []Variable{{Name: "PATH", Value: "/node"}}},
			launch: ports.LaunchContext{Commands: []string{"echo $PATH"}},
			want:   "/site/bin:/node",
		},
		{
			name:   "the command is evaluated twice",
			launch: ports.LaunchContext{Commands: []string{"$FIRST;", `echo '$B' \$B`}, Env: env{"FIRST": "B=second; true", "B": "first"}},
			want:   "first second",
		},
		{
			name: "the site's limits and umask are set", settings: Settings{Limits: []launcher.Limit{{Option: "n", Soft: "100", Hard: "200"}, {Option: "t", Soft: "50", Hard: "60"}}, Umask: "0002"},
			launch: ports.LaunchContext{Commands: []string{"ulimit -Sn; ulimit -St; ulimit -Ht; umask"}},
			want:   "200\n50\n60\n0002",
		},
		{
			name:   "JVM_PID is the command's own",
			launch: ports.LaunchContext{Commands: []string{`test $JVM_PID = \$\$ && echo same`}, Env: env{"JVM_PID": "1"}},
			want:   "same",
		},
		{
			name: "the node's values and an argv stay text", owned: []Variable{{Name: "USER", Value: `'"$(echo x)\`}},
			launch: ports.LaunchContext{Argv: []string{"sh", "-c", `printf '%s|' "$USER" "$@"`, "sh", "", "it's", "$A <CPS> {{A}}"}},
			want:   `'"$(echo x)\||it's|$A <CPS> {{A}}|`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := c.settings.Write(&c.launch, c.owned, "/logs")
			if output, err := run(t, text); output != c.want || err != nil {
				t.Errorf("got %q, %v; want %q from\n%s", output, err, c.want, text)
			}
		})
	}
}

func run(t *testing.T, text []byte) (string, error) {
	t.Helper()
	file := t.TempDir() + "/" + Name
	if err := os.WriteFile(file, text, 0o600); err != nil {
		t.Fatal(err)
	}
	bash := exec.CommandContext(t.Context(), "/bin/bash", file)
	bash.Env = []string{"PATH=/usr/bin:/bin"}
	output, err := bash.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func TestWhatBashCannotEvaluateIsNamed(t *testing.T) {
	ran := []string{"echo", "it", "ran"}
	for want, launch := range map[string]ports.LaunchContext{
		"the value of the variable CLASSPATH.": {Commands: ran, Env: env{"A": "a", "CLASSPATH": "/usr/hdp/${hdp.version}/lib", "Z": "z"}},
		"the value of the variable INNER.":     {Argv: ran, Env: env{"A": "$INNER", "INNER": "${a b}"}},
		"the value of the variable NEEDED.":    {Commands: ran, Env: env{"NEEDED": "${UNSET:?}"}},
		"the value of the variable OPEN.":      {Commands: ran, Env: env{"OPEN": "`"}},
		"the command.":                         {Commands: append(ran, "-Dhdp.version=${hdp.version}"), Env: env{"A": "a"}},
		`"a.b" as the name of a variable.`:     {Commands: ran, Env: env{"a.b": ""}},
		`"" as the name of a variable.`:        {Commands: ran, Env: env{"": ""}},
		`"A\n" as the name of a variable.`:     {Commands: ran, Env: env{"A\n": ""}},
		`"$(id)'" as the name of a variable.`:  {Commands: ran, Env: env{"$(id)'": ""}},
	} {
		output, err := run(t, new(Settings).Write(&launch, nil, ""))
		if err == nil || !strings.HasSuffix(output, "bash cannot evaluate "+want) || strings.Contains(output, "it ran\n") {
			t.Errorf("got %v and %q, want a failure that names %s", err, output, want)
		}
	}
}

func TestACommandsOwnFailureIsNotBlamedOnTheScript(t *testing.T) {
	for _, launch := range []ports.LaunchContext{{Commands: []string{"exit 3"}}, {Argv: []string{"/no/such/program"}}} {
		if output, err := run(t, new(Settings).Write(&launch, nil, "")); err == nil || strings.Contains(output, "cannot evaluate") {
			t.Errorf("got %v and %q", err, output)
		}
	}
}

func TestTokens(t *testing.T) {
	for given, want := range map[string]string{"": "HDTS\x00\x00\x00", "HDTS\x00abc": "HDTS\x00abc", "HDTS\x01abc": "HDTS\x01abc", "HDTS\x02": "", "HDTS": ""} {
		if got, err := Tokens([]byte(given)); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("Tokens(%q) = %q, %v", given, got, err)
		}
	}
}
