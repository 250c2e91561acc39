package warden

import (
	"encoding/base64"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/adapters/linux/internal/script"
)

// shortcutVariable has the parent's subshell do the script's work, if that is plain.
const shortcutVariable = "bobbin_shortcut"

// parentShell returns the program of the shell that outlives Bobbin, to record the exit code. It writes its pid,
// then the code, to descriptor 3, a file of root's that the command never gets. Signals that are meant for the
// command leave it alive, and its own remarks on them stay out of the container's log.
// Descriptor 4 comes with an opaque shell, and is replaced at once.
//
// As under Hadoop the command leads a session, so that it can signal its own process group.
// Without root it stays in the shell's, by which its processes are found.
func parentShell(privileged bool) string {
	setsid := ""
	for _, program := range []string{"/bin/setsid", "/usr/bin/setsid"} {
		if _, err := exec.LookPath(program); err == nil && privileged {
			setsid = program
		}
	}
	return `trap : HUP INT QUIT TERM USR1 USR2
echo $$ >&3 || exit
exec 4>&2 2>/dev/null
(exec 2>&4 3>&- 4>&-; eval "unset ` + shortcutVariable + `; $` + shortcutVariable + `"; exec ` + setsid + ` /bin/bash "$@")
echo $? >&3`
}

// copyShell keeps tenants from the parent shell's descriptor, with which they could forge an exit code or fill the state's disk.
func (w *Warden) copyShell() (err error) {
	if w.privileged {
		w.opaqueShell, err = sandbox.MakeOpaque("/bin/sh")
	}
	return err
}

func (w *Warden) scriptSettings() script.Settings {
	c, env := &w.config, &w.config.Environment
	settings := script.Settings{Admin: env.Admin, Environment: env.Variables, AddOpens: env.AddOpens, ForcePath: env.ForcePath, Limits: env.Limits}
	settings.ShellPathFirst = !env.CallersPath
	for _, name := range env.Whitelist {
		if value, set := env.Variables[name]; set {
			settings.Inherited = append(settings.Inherited, script.Variable{Name: name, Value: value})
		}
	}
	if len(c.Pool) == 0 && c.LocalUser == nil && !c.AsSubmitter { // as with Hadoop's default executor
		settings.Umask = env.Umask
	}
	return settings
}

// variables returns those that the node sets, whatever the application says.
func (l *launch) variables() []script.Variable {
	env, n := &l.warden.config.Environment, l.Localization
	list := func(dirs []safefs.Dir, suffix string) string {
		all := make([]string, len(dirs))
		for i, dir := range dirs {
			all[i] = dir.Path() + "/" + suffix
		}
		return strings.Join(all, ",")
	}
	variables := []script.Variable{
		{Name: "PRELAUNCH_OUT", Value: l.logDir(prelaunchOut)},
		{Name: "PRELAUNCH_ERR", Value: l.logDir(prelaunchErr)},
		{Name: "HADOOP_TOKEN_FILE_LOCATION", Value: l.workDir(script.TokenFile)},
		{Name: "CONTAINER_ID", Value: l.Container.String()},
		{Name: "NM_PORT", Value: strconv.Itoa(env.Port)},
		{Name: "NM_HOST", Value: env.Host},
		{Name: "NM_HTTP_PORT", Value: strconv.Itoa(env.HTTPPort)},
		{Name: "LOCAL_DIRS", Value: list(l.userDirs, appPath(l.Container.App()))},
		{Name: "LOCAL_USER_DIRS", Value: list(l.userDirs, "")},
		{Name: "LOG_DIRS", Value: list(l.logDirs, l.Container.String())},
		{Name: "USER", Value: l.Tenant.User},
		{Name: "LOGNAME", Value: l.Tenant.User},
		{Name: "HOME", Value: l.warden.home(l.actor.tenancy)},
		{Name: "PWD", Value: l.workDir()},
		{Name: "LOCALIZATION_COUNTERS", Value: fmt.Sprintf("%d,%d,%d,%d,%d", n.FetchedBytes, n.CachedBytes, n.FetchedFiles, n.CachedFiles, n.Took.Milliseconds())},
	}
	variables = append(variables, l.gpuVariables()...)
	services := l.warden.serviceMetadata()
	for _, service := range slices.Sorted(maps.Keys(services)) {
		variables = append(variables, script.Variable{Name: "NM_AUX_SERVICE_" + service, Value: base64.StdEncoding.EncodeToString(services[service])})
	}
	return variables
}
