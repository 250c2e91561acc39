package lab

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Env returns this process's environment, with Java's and Hadoop's variables pointing at the lab.
func (l *Lab) Env() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc([]string{"HADOOP_", "JAVA_HOME=", "KRB5", "LANG=", "LC_"}, func(prefix string) bool {
			return strings.HasPrefix(variable, prefix)
		})
	})
	if l.kerberized() {
		inherited = append(inherited, "KRB5_CONFIG="+l.Krb5Conf(), "KRB5CCNAME=FILE:"+l.path("keys", "nobody.tickets"))
	}
	return append(inherited, l.launcherEnv()...)
}

// EnvAs is Env for a client that acts as user, or as HDFS's superuser if user is empty.
// Under Kerberos the user is a name that [Principal] takes, and gets a ticket.
func (l *Lab) EnvAs(ctx context.Context, user string) ([]string, error) {
	switch {
	case l.kerberized():
		cache, err := l.ticketCache(ctx, cmp.Or(user, superuser))
		return append(l.Env(), "KRB5CCNAME=FILE:"+cache), err
	case user != "":
		return append(l.Env(), "HADOOP_USER_NAME="+user), nil
	default:
		return l.Env(), nil
	}
}

// Command prepares a Hadoop client that acts as [Lab.EnvAs] says. The tool is fs, distcp, dshell, examples, logs,
// node, rmadmin, streaming, yarn, a class name or the path of a .java file. The client logs to standard error.
func (l *Lab) Command(ctx context.Context, user, tool string, args ...string) *exec.Cmd {
	entry, missing := l.entryPoint(tool)
	cmd := l.java(ctx, append(entry, args...)...)
	env, err := l.EnvAs(ctx, user)
	cmd.Env, cmd.Err = env, cmp.Or(cmd.Err, missing, err)
	return cmd
}

var toolClasses = map[string]string{
	"fs":        "org.apache.hadoop.fs.FsShell",
	"distcp":    "org.apache.hadoop.tools.DistCp",
	"examples":  "org.apache.hadoop.examples.ExampleDriver",
	"logs":      "org.apache.hadoop.yarn.client.cli.LogsCLI",
	"node":      "org.apache.hadoop.yarn.client.cli.NodeCLI",
	"rmadmin":   "org.apache.hadoop.yarn.client.cli.RMAdminCLI",
	"streaming": "org.apache.hadoop.streaming.HadoopStreaming",
}

func (l *Lab) entryPoint(tool string) ([]string, error) {
	switch trust := l.confPath("trust.jks"); {
	case tool == "logs" && exists(trust): // its first request takes no notice of ssl-client.xml
		return []string{"-Djavax.net.ssl.trustStore=" + trust, toolClasses[tool]}, nil
	case tool == "yarn":
		return []string{"org.apache.hadoop.yarn.client.cli.ApplicationCLI", "application"}, nil
	case tool == "dshell":
		jar, err := Jar("hadoop-yarn-applications-distributedshell")
		return []string{"org.apache.hadoop.yarn.applications.distributedshell.Client", "-jar", jar}, err
	default:
		return []string{cmp.Or(toolClasses[tool], tool)}, nil
	}
}

// JVMFlags returns what a JVM that the lab does not start itself, such as Spark's, needs to work in it.
func (l *Lab) JVMFlags() []string { return l.sharedJVMFlags(l.kerberized()) }

// sharedJVMFlags are for daemons, clients and containers alike.
func (l *Lab) sharedJVMFlags(kerberos bool) []string {
	flags := []string{"-Djava.net.preferIPv4Stack=true", "-Djdk.net.hosts.file=" + l.hostsFile()}
	if kerberos { // Java ignores KRB5_CONFIG
		flags = append(flags, "-Djava.security.krb5.conf="+l.Krb5Conf())
	}
	if l.native {
		return append(flags, "-Djava.library.path="+l.path("lib", "native"))
	}
	return append(flags, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData",
		"-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote")
}

func (l *Lab) java(ctx context.Context, args ...string) *exec.Cmd {
	flags := append(l.JVMFlags(),
		"-XX:+IgnoreUnrecognizedVMOptions", "--add-opens=java.base/java.lang=ALL-UNNAMED", // which Java 8 lacks
		"-Dzookeeper.sasl.client=false",
		"-Dlab.level="+l.logLevel,
		"-cp", l.ClassPath()+":"+l.path("share", "hadoop", "tools", "lib", "*"),
	)
	if !l.native {
		flags = append(flags, "-Xms128m", "-Xmx1g")
	}
	cmd := exec.CommandContext(ctx, filepath.Join(l.javaHome, "bin", "java"), append(flags, args...)...)
	cmd.Env = l.Env()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func findJavaHome() (string, error) {
	if home := os.Getenv("JAVA_HOME"); home != "" && exists(filepath.Join(home, "bin", "java")) {
		return home, nil
	}
	java, err := exec.LookPath("java")
	if err != nil {
		return "", fmt.Errorf("the lab needs JDK 17 or later: %w", err)
	}
	if java, err = filepath.EvalSymlinks(java); err != nil {
		return "", err
	}
	return filepath.Dir(filepath.Dir(java)), nil
}
