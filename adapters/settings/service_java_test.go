package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/adapters/services/java"
)

// withJava gives the worker a Java and the classes of a Hadoop, and lists the collector as "script".
func withJava(t *testing.T, classes ...string) []string {
	t.Helper()
	dir := t.TempDir()
	files := []string{"bin/java"}
	for _, class := range slices.Concat(java.HostClasses, classes) {
		files = append(files, strings.ReplaceAll(class, ".", "/")+".class")
	}
	for _, file := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o755); err != nil || os.WriteFile(filepath.Join(dir, file), nil, 0o755) != nil {
			t.Fatal("cannot write", file)
		}
	}
	t.Setenv("JAVA_HOME", dir)
	t.Setenv("YARN_USER_CLASSPATH", dir)
	return []string{
		auxServices + "=script", auxServices + ".script.class=" + java.Collector,
		"yarn.timeline-service.enabled=true", "yarn.timeline-service.version=2.0f", "yarn.system-metrics-publisher.enabled=true",
	}
}

func TestAServiceThatLacksAJarIsNamedAndLeftOut(t *testing.T) {
	node, cluster := served(t, withJava(t, java.Collector)...)
	wantNotice(t, node, "lists script, which needs hadoop-yarn-server-timelineservice-hbase-client-*.jar")
	if node.Host.JVM != nil || cluster.Java != nil || len(node.Core.Services) > 0 {
		t.Errorf("the node has the services %q, and the JVM %v", node.Core.Services, node.Host.JVM)
	}
}

func TestAJVMGetsCopiesOfTheNodesSecretsAndOfNoOthers(t *testing.T) {
	realm := inRealm(t)
	keytab := strings.TrimPrefix(realm[2], nm+"keytab=")
	t.Setenv("HADOOP_OPTS", "-Xmx40g -Dsite=a -Dcom.sun.management.jmxremote.port=1")
	node, cluster := served(t, slices.Concat(withJava(t, java.Collector, java.HBaseWriter), realm, []string{"dfs.namenode.keytab.file=" + keytab})...)
	jvm := node.Host.JVM
	same(t, "the copies", jvm.Copies, map[string]string{nm + "keytab": keytab})
	if site := string(jvm.Files["yarn-site.xml"]); !strings.Contains(site, "${user.dir}/given/"+nm+"keytab") || !cluster.Java.Publish {
		t.Errorf("the JVM has the options %+v, and the settings %s", cluster.Java, site)
	}
	if args := strings.Join(jvm.Args, " "); !strings.Contains(args, " -Dsite=a ") || strings.Contains(args, "jmx") || strings.Contains(args, "40g") {
		t.Errorf("the JVM has the arguments %s", args)
	}
}
