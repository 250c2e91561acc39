package java

import (
	"archive/zip"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Collector is the class of the timeline service's collector.
const Collector = "org.apache.hadoop.yarn.server.timelineservice.collector.PerNodeTimelineCollectorsAuxService"

// HostClasses stand for the jars that any JVM of services needs.
var HostClasses = []string{
	"org.apache.hadoop.conf.Configuration",
	"org.apache.hadoop.yarn.server.api.AuxiliaryService",
	"org.apache.hadoop.yarn.ipc.HadoopYarnProtoRPC",
	"org.apache.hadoop.yarn.server.api.CollectorNodemanagerProtocol",
	"org.apache.hadoop.yarn.server.nodemanager.containermanager.AuxServices",
}

var jarOf = map[string]string{
	HostClasses[0]: "hadoop-common",
	HostClasses[1]: "hadoop-yarn-api",
	HostClasses[2]: "hadoop-yarn-common",
	HostClasses[3]: "hadoop-yarn-server-common",
	HostClasses[4]: "hadoop-yarn-server-nodemanager",
	Collector:      "hadoop-yarn-server-timelineservice",
	HBaseWriter:    "hadoop-yarn-server-timelineservice-hbase-client",
}

// HBaseWriter is what the collector stores entities with, unless the site names another class.
const HBaseWriter = "org.apache.hadoop.yarn.server.timelineservice.storage.HBaseTimelineWriterImpl"

// Missing names the jars of those classes that a class path lacks.
func Missing(classPath string, classes ...string) (jars []string) {
	wanted := map[string]string{}
	for _, class := range classes {
		wanted[strings.ReplaceAll(class, ".", "/")+".class"] = class
	}
	for _, entry := range entriesOf(classPath) {
		if len(wanted) > 0 {
			strikeOut(wanted, entry)
		}
	}
	for class := range maps.Values(wanted) {
		if jar, known := jarOf[class]; known {
			jars = append(jars, jar+"-*.jar")
		} else {
			jars = append(jars, "the jar of "+class)
		}
	}
	slices.Sort(jars)
	return jars
}

// entriesOf expands a class path as Java does.
func entriesOf(classPath string) (entries []string) {
	for _, entry := range filepath.SplitList(classPath) {
		dir, last := filepath.Split(entry)
		if last != "*" {
			entries = append(entries, entry)
			continue
		}
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			if strings.EqualFold(filepath.Ext(file.Name()), ".jar") {
				entries = append(entries, dir+file.Name())
			}
		}
	}
	return entries
}

// strikeOut removes the files that a directory or a jar has.
func strikeOut(wanted map[string]string, entry string) {
	maps.DeleteFunc(wanted, func(file, _ string) bool {
		_, err := os.Stat(filepath.Join(entry, file))
		return err == nil
	})
	if jar, err := zip.OpenReader(entry); err == nil {
		defer jar.Close()
		for _, file := range jar.File {
			delete(wanted, file.Name)
		}
	}
}
