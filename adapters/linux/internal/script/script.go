// Package script writes launch_container.sh.
//
// Applications rely on how Hadoop's is evaluated: values and the command stand
// unescaped inside double quotes, so the command passes through bash twice. What
// the node itself puts there is quoted, so a user's name stays text.
package script

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"bobbin/ports"
)

// Name is the script's, in the working directory.
const Name = "launch_container.sh"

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
	// ForcePath goes in front of whatever PATH comes to.
	ForcePath string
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

// Write returns the script. The owned variables override the application's.
func (s *Settings) Write(launch *ports.LaunchContext, owned []Variable, logDir string) ([]byte, error) {
	markers := strings.NewReplacer("<LOG_DIR>", logDir, "<CPS>", ":", "<ADD_OPENS>", s.addOpens(), "{{", "$", "}}", "")
	env := s.withAdmin(launch.Env)
	var out strings.Builder
	out.WriteString("#!/bin/bash\nset -o pipefail -e\n")
	for _, v := range s.Inherited {
		if _, set := env[v.Name]; !set && !slices.Contains(owned, Variable{Name: v.Name, Given: true}) {
			fmt.Fprintf(&out, "export %s=%s\n", v.Name, quote(v.Value))
		}
	}
	for _, v := range owned {
		if delete(env, v.Name); !v.Given {
			fmt.Fprintf(&out, "export %s=%s\n", v.Name, quote(v.Value))
		}
	}
	out.WriteString("export JVM_PID=$$\n")
	delete(env, "JVM_PID")
	for name, value := range env {
		env[name] = markers.Replace(value)
	}
	for _, name := range inDependencyOrder(env) {
		if !identifier.MatchString(name) {
			return nil, fmt.Errorf("%q cannot be the name of an environment variable", name)
		}
		fmt.Fprintf(&out, "export %s=\"%s\"\n", name, env[name])
	}
	if s.ForcePath != "" {
		fmt.Fprintf(&out, "export PATH=\"%s${PATH:+:$PATH}\"\n", markers.Replace(s.ForcePath))
	}
	if len(launch.Argv) == 0 {
		fmt.Fprintf(&out, "exec /bin/bash -c \"%s\"\n", markers.Replace(strings.Join(launch.Commands, " ")))
		return []byte(out.String()), nil
	}
	out.WriteString("exec --")
	for _, argument := range launch.Argv {
		out.WriteString(" " + quote(argument))
	}
	return []byte(out.String() + "\n"), nil
}

func (s *Settings) addOpens() string {
	if s.AddOpens {
		return addOpens
	}
	return ""
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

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
