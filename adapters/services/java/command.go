package java

import (
	_ "embed"
	"encoding/xml"
	"log/slog"
	"maps"
	"slices"
	"strings"
)

// hostJar is made from src by the script "build".
//
//go:embed host.jar
var hostJar []byte

// GivenPath returns how a setting names a file that the warden gives the JVM.
func GivenPath(name string) string { return "${user.dir}/given/" + name }

// Args returns a JVM's arguments. What it is given hides the site's own files, which its account may have no right to read.
func Args(options []string, classPath string) []string {
	return append(slices.Clone(options), "-cp", "given:given/host.jar:"+classPath, "bobbin.Host")
}

// Files returns what a JVM must be given to run some services under a site's settings.
func Files(services []string, site map[string]string) map[string][]byte {
	site = maps.Clone(site)
	maps.Copy(site, map[string]string{
		"yarn.nodemanager.aux-services":                  strings.Join(services, ","),
		"yarn.nodemanager.aux-services.manifest.enabled": "false",
		"yarn.nodemanager.recovery.dir":                  "${user.dir}/data",
		"yarn.nodemanager.local-dirs":                    "${env.BOBBIN_LOCAL_DIRS}",
		"yarn.nodemanager.log-dirs":                      "${env.BOBBIN_LOCAL_DIRS}",
		"yarn.ipc.rpc.class":                             "bobbin.CollectorProtocol",
	})
	files := map[string][]byte{"host.jar": hostJar, "log4j.properties": []byte(logSettings)}
	for _, name := range []string{"core", "hdfs", "mapred", "yarn"} { // each has all, since defaults are read between them
		files[name+"-site.xml"] = SiteFile(site)
	}
	return files
}

// SiteFile writes settings in Hadoop's form.
func SiteFile(settings map[string]string) []byte {
	type property struct {
		Name  string `xml:"name"`
		Value string `xml:"value"`
	}
	var file struct {
		XMLName    xml.Name   `xml:"configuration"`
		Properties []property `xml:"property"`
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		file.Properties = append(file.Properties, property{name, settings[name]})
	}
	content, _ := xml.MarshalIndent(file, "", " ") // any text can be written
	return content
}

const logSettings = `log4j.rootLogger=INFO,node
log4j.appender.node=org.apache.log4j.ConsoleAppender
log4j.appender.node.encoding=UTF-8
log4j.appender.node.layout=org.apache.log4j.PatternLayout
log4j.appender.node.layout.ConversionPattern=%p %c{1}: %m%n
log4j.logger.org.apache.hadoop.yarn.server.nodemanager.containermanager.AuxServices=WARN
`

// LogTo returns a function that logs a JVM's output. A line without a level, as those of a stack trace are, is a warning.
func LogTo(log *slog.Logger) func(line string) {
	return func(line string) {
		switch level, text, _ := strings.Cut(line, " "); level {
		case "INFO":
			log.Info("java", "says", text)
		case "WARN":
			log.Warn("java", "says", text)
		case "ERROR", "FATAL":
			log.Error("java", "says", text)
		default:
			log.Warn("java", "says", line)
		}
	}
}
