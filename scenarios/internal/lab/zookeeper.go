package lab

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

const (
	zooKeeperKey = "hadoop.zk.address"
	quorumKey    = "hadoop.registry.zk.quorum"
)

func (l *Lab) addRegistry() {
	if l.settings[zooKeeperKey] == "" {
		l.settings[zooKeeperKey] = l.ports.take()
	}
	l.settings[quorumKey] = l.settings[zooKeeperKey]
}

// JAAS returns a file whose context Client uses the caller's tickets, as Java's registry client needs under Kerberos.
func (l *Lab) JAAS() string { return l.confPath("jaas.conf") }

func (l *Lab) zooKeeperCommand(ctx context.Context) *exec.Cmd {
	args := []string{"org.apache.zookeeper.server.ZooKeeperServerMain", l.confPath("zoo.cfg")}
	if l.kerberized() && l.Setting(quorumKey) != "" {
		args = append([]string{"-Djava.security.auth.login.config=" + l.JAAS()}, args...)
	}
	return l.java(ctx, args...)
}

func (l *Lab) writeZooKeeperConf(context.Context) error {
	lines := []string{
		"clientPort=" + portOf(l.Setting(zooKeeperKey)), "clientPortAddress=127.0.0.1", "admin.enableServer=false", "dataDir=" + l.path("data", "zookeeper"),
	}
	if l.Setting(quorumKey) == "" { // it serves only the ResourceManagers, whose fail-over it can hurry
		lines = append(lines, "tickTime=1000", "forceSync=no")
	} else {
		lines = append(lines, "tickTime=2000", "authProvider.1=org.apache.zookeeper.server.auth.SASLAuthenticationProvider", "kerberos.removeHostFromPrincipal=true")
	}
	const module = "com.sun.security.auth.module.Krb5LoginModule required"
	jaas := fmt.Sprintf("Server { %s useKeyTab=true storeKey=true keyTab=%q principal=%q; };\nClient { %[1]s useTicketCache=true doNotPrompt=true; };\n",
		module, l.Keytab("zookeeper"), Principal("zookeeper"))
	return errors.Join(writeReadableFile(l.confPath("zoo.cfg"), []byte(strings.Join(lines, "\n")+"\n")), writeReadableFile(l.JAAS(), []byte(jaas)))
}
