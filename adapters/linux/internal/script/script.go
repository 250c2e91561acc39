// Package script writes launch_container.sh.
//
// Applications rely on how Hadoop's is evaluated: values and the command stand
// unescaped inside double quotes, so the command passes through bash twice. What
// the node itself puts there is quoted, so a user's name stays text.
package script

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"bobbin/adapters/launcher"
	"bobbin/ports"
)

// Name is the script's, in the working directory.
const Name = "launch_container.sh"

const pidVariable = "JVM_PID"

// Settings are the node's share of every script.
type Settings struct {
	// Inherited variables come from the node's environment, unless the application sets them.
	Inherited []Variable
	// Admin values are appended to the application's, with a colon between.
	Admin map[string]string
	// Environment is the node's, for references in Admin that the application's cannot satisfy.
	Environment map[string]string
	// AddOpens says whether containers run Java 17 or later.
	AddOpens bool
	// ShellPathFirst puts bash's own PATH in front of an inherited one. Under Hadoop it is all that a container gets.
	ShellPathFirst bool
	// InImage has the inherited variables yield to those that the script starts with.
	InImage bool
	// Libraries goes at the end of whatever LD_LIBRARY_PATH comes to.
	Libraries string
	// ForcePath goes in front of whatever PATH comes to.
	ForcePath string
	Limits    []launcher.Limit
	// Umask, unless empty, replaces the one that the script starts with.
	Umask string
}

// Variable is a name and a literal value.
type Variable struct {
	Name, Value string
	// Given means that the script is started with it, and must neither show nor change it.
	Given bool
}

const addOpens = "--add-opens=java.base/java.lang=ALL-UNNAMED --add-exports=java.base/sun.net.dns=ALL-UNNAMED " +
	"--add-exports=java.base/sun.net.util=ALL-UNNAMED"

var (
	identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	reference  = regexp.MustCompile(`\$(?:\{[#!]?)?([A-Za-z_][A-Za-z0-9_]*)`)
	plain      = regexp.MustCompile(`\$([A-Za-z_][A-Za-z0-9_]*)`)
)

// blame says what bash was evaluating when it gave up. Its own message has only a line number. The last exec removes the trap.
const blame = `trap 'echo "The container cannot start, since bash cannot evaluate $bobbin_step." >&2' EXIT`

// text is a script that is being written.
type text struct{ bytes.Buffer }

func (t *text) line(format string, args ...any) { fmt.Fprintf(t, format+"\n", args...) }

func (t *text) step(what string) { t.line("bobbin_step=%s", Quote(what)) }

// Markers replaces YARN's own, in commands and in values.
func (s *Settings) Markers(logDir string) *strings.Replacer {
	return strings.NewReplacer("<LOG_DIR>", logDir, "<CPS>", ":", "<ADD_OPENS>", s.addOpens(), "{{", "$", "}}", "")
}

// IsIdentifier reports whether a shell can set a variable of that name.
func IsIdentifier(name string) bool { return identifier.MatchString(name) }

// variables returns those that the node's environment gives, and the application's, whose values bash evaluates. The owned ones override both.
func (s *Settings) variables(launch *ports.LaunchContext, owned []Variable, markers *strings.Replacer) (inherited []Variable, env map[string]string) {
	env = s.withAdmin(launch.Env)
	for _, v := range s.Inherited {
		if _, set := env[v.Name]; !set && !slices.Contains(owned, Variable{Name: v.Name, Given: true}) {
			inherited = append(inherited, v)
		}
	}
	for _, v := range owned {
		delete(env, v.Name)
	}
	delete(env, pidVariable)
	for name, value := range env {
		env[name] = markers.Replace(value)
	}
	return inherited, env
}

// Write returns the script.
func (s *Settings) Write(launch *ports.LaunchContext, owned []Variable, logDir string) []byte {
	markers := s.Markers(logDir)
	inherited, env := s.variables(launch, owned, markers)
	var out text
	out.line("#!/bin/bash")
	s.writeLimits(&out)
	out.line("set -o pipefail -e")
	for _, v := range inherited {
		out.line("export %s=%s", v.Name, s.inherit(v))
	}
	for _, v := range owned {
		if !v.Given {
			out.line("export %s=%s", v.Name, Quote(v.Value))
		}
	}
	out.line("export %s=$$", pidVariable)
	out.line("%s", blame)
	for _, name := range inDependencyOrder(env) {
		if !IsIdentifier(name) {
			out.step(fmt.Sprintf("%.200q as the name of a variable", name))
			out.line("exit 1")
			return out.Bytes()
		}
		out.step("the value of the variable " + name)
		out.line(`export %s="%s"`, name, env[name])
	}
	if s.ForcePath != "" {
		out.step("yarn.nodemanager.force.path")
		out.line(`export PATH="%s${PATH:+:$PATH}"`, markers.Replace(s.ForcePath))
	}
	if s.Libraries != "" {
		out.line(`export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}"%s`, Quote(s.Libraries))
	}
	if len(launch.Argv) == 0 {
		out.step("the command")
		out.line(`exec /bin/bash -c "%s"`, markers.Replace(strings.Join(launch.Commands, " ")))
		return out.Bytes()
	}
	out.line("trap - EXIT")
	out.WriteString("exec --")
	for _, argument := range launch.Argv {
		out.WriteString(" " + Quote(argument))
	}
	out.line("")
	return out.Bytes()
}

// inherit returns the expression for an inherited value.
func (s *Settings) inherit(v Variable) string {
	switch {
	case s.InImage:
		return "${" + v.Name + ":-" + Quote(v.Value) + "}"
	case v.Name == "PATH" && s.ShellPathFirst:
		return `"$PATH":` + Quote(v.Value)
	default:
		return Quote(v.Value)
	}
}

func (s *Settings) writeLimits(out *text) {
	for _, limit := range s.Limits {
		out.line("ulimit -%s %s", limit.Option, Quote(limit.Hard))
		out.line("ulimit -S -%s %s", limit.Option, Quote(limit.Soft))
	}
	out.line("ulimit -S -n hard") // as Hadoop's JVM does for itself, and so for its children
	if s.Umask != "" {
		out.line("umask %s", Quote(s.Umask))
	}
}

func (s *Settings) addOpens() string {
	if s.AddOpens {
		return addOpens
	}
	return ""
}

// Quote keeps a text from any shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func (s *Settings) withAdmin(app map[string]string) map[string]string {
	env := make(map[string]string, len(app)+len(s.Admin))
	maps.Copy(env, app)
	for name, value := range s.Admin {
		value = plain.ReplaceAllStringFunc(value, func(ref string) string { return cmp.Or(app[ref[1:]], s.Environment[ref[1:]]) })
		if own, set := app[name]; set {
			value = own + ":" + value
		}
		env[name] = value
	}
	return env
}

// inDependencyOrder puts each variable after those that it refers to. A cycle is broken where it is met.
func inDependencyOrder(env map[string]string) []string {
	var order []string
	seen := make(map[string]bool, len(env))
	var visit func(name string)
	visit = func(name string) {
		value, defined := env[name]
		if !defined || seen[name] {
			return
		}
		seen[name] = true
		for _, match := range reference.FindAllStringSubmatch(value, -1) {
			visit(match[1])
		}
		order = append(order, name)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		visit(name)
	}
	return order
}
