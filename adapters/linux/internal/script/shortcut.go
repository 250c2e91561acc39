package script

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"bobbin/ports"
)

// longestShortcut keeps it within what Linux allows one variable.
const longestShortcut = 100 << 10

// bash has what the host's does before a script's first line.
type bash struct {
	path string
	// own names the variables that it sets by itself.
	own []string
}

// hostsBash is nil if it cannot be asked.
var hostsBash = sync.OnceValue(func() *bash {
	ask := exec.Command("/bin/bash", "--norc", "-c", `echo "$PATH"; compgen -v`)
	ask.Env = []string{}
	answer, err := ask.Output()
	if err != nil {
		return nil
	}
	lines := strings.Split(string(answer), "\n")
	return &bash{path: lines[0], own: lines[1:]}
})

var (
	// special matches all that means something within double quotes. Its groups have the name of a plain reference.
	special = regexp.MustCompile("\\$([A-Za-z_][A-Za-z0-9_]*)|\\$\\{([A-Za-z_][A-Za-z0-9_]*)\\}|[$`\"\\\\]")
	// steering matches the variables that bash or the loader acts on as soon as they are set, or that bash sets only as it runs.
	steering = regexp.MustCompile(`^(BASH.*|POSIX.*|LC_.*|LD_.*|FUNCNAME|PIPESTATUS|OLDPWD|bobbin_.*)$`)
	// ordinary has those of them, and of bash's own, that jobs set and that it leaves alone.
	ordinary = []string{"PATH", "PWD", "SHELL", "TERM", "LD_LIBRARY_PATH"}
)

// evaluation does what the script would, for as long as that is only to set variables and to refer to them.
type evaluation struct {
	bash   *bash
	values map[string]string
	// unknown names what has a value only in the container.
	unknown []string
	out     text
	failed  bool
}

func (e *evaluation) isBashs(name string) bool {
	return slices.Contains(e.bash.own, name) || steering.MatchString(name)
}

func (e *evaluation) export(name, value string) {
	e.failed = e.failed || !IsIdentifier(name) || e.isBashs(name) && !slices.Contains(ordinary, name)
	e.values[name] = value
	e.out.line("export %s=%s", name, Quote(value))
}

// expand returns what a text comes to within double quotes.
func (e *evaluation) expand(text string) string {
	return special.ReplaceAllStringFunc(text, func(reference string) string {
		name := strings.Trim(reference, "${}")
		value, isSet := e.values[name]
		isUnset := IsIdentifier(name) && !slices.Contains(e.unknown, name) && (!e.isBashs(name) || name == "LD_LIBRARY_PATH")
		e.failed = e.failed || !isSet && !isUnset
		return value
	})
}

// Shortcut returns commands for any shell that do what the script does, but for its last exec. They leave that one's arguments in "$@".
// So a launch starts one bash and not two. It returns "" for a launch that needs bash to evaluate it.
func (s *Settings) Shortcut(launch *ports.LaunchContext, owned []Variable, logDir string) string {
	if hostsBash() == nil || s.InImage || len(s.Limits) > 0 || len(launch.Argv) > 0 {
		return ""
	}
	e := &evaluation{bash: hostsBash(), values: map[string]string{"PATH": hostsBash().path}, unknown: []string{pidVariable}}
	var files unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &files) // which cannot fail
	e.out.line("ulimit -S -n %d", files.Max)
	if s.Umask != "" {
		e.out.line("umask %s", Quote(s.Umask))
	}
	markers := s.Markers(logDir)
	inherited, env := s.variables(launch, owned, markers)
	for _, v := range inherited {
		if v.Name == "PATH" && s.ShellPathFirst {
			v.Value = e.values["PATH"] + ":" + v.Value
		}
		e.export(v.Name, v.Value)
	}
	for _, v := range owned {
		if v.Given {
			e.unknown = append(e.unknown, v.Name)
		} else {
			e.export(v.Name, v.Value)
		}
	}
	for _, name := range inDependencyOrder(env) {
		e.export(name, e.expand(env[name]))
	}
	if forced, path := e.expand(markers.Replace(s.ForcePath)), e.values["PATH"]; s.ForcePath != "" && path != "" {
		e.export("PATH", forced+":"+path)
	} else if s.ForcePath != "" {
		e.export("PATH", forced)
	}
	e.out.line(`set -- /proc/self/task/*; export %s="${1##*/}"`, pidVariable) // a subshell's $$ is its parent's
	fmt.Fprint(&e.out, "set -- -c ", Quote(e.expand(markers.Replace(strings.Join(launch.Commands, " ")))))
	if e.failed || e.out.Len() > longestShortcut || strings.Contains(e.out.String(), "\x00") {
		return ""
	}
	return e.out.String()
}
