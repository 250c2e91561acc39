package lab

import (
	_ "embed"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed assets/log4j.properties
var log4jProperties []byte

// siteFiles assigns keys to files. The first match wins.
var siteFiles = []struct {
	name     string
	prefixes []string
}{
	{"capacity-scheduler.xml", []string{"yarn.scheduler.capacity."}},
	{"hdfs-site.xml", []string{"dfs."}},
	{"mapred-site.xml", []string{"mapreduce.", "yarn.app."}},
	{"yarn-site.xml", []string{"yarn.", "bobbin."}},
	{"core-site.xml", []string{""}},
}

type siteFile struct {
	XMLName    xml.Name   `xml:"configuration"`
	Properties []property `xml:"property"`
}

type property struct {
	Name  string `xml:"name"`
	Value string `xml:"value"`
}

func (l *Lab) writeConf() error {
	hostname, err := os.Hostname()
	if err != nil {
		return err
	}
	return errors.Join(
		writeReadableFile(l.hostsFile(), []byte("127.0.0.1 localhost "+hostname+"\n")),
		writeReadableFile(l.confPath("log4j.properties"), log4jProperties),
		writeReadableFile(l.confPath("hadoop-env.sh"), []byte("export "+locale+"\n")),
		writeSiteFiles(l.ConfDir(), l.settings),
	)
}

// hostsFile replaces name resolution in the lab's JVMs, so they never ask a DNS server.
func (l *Lab) hostsFile() string { return l.confPath("hosts") }

func writeSiteFiles(dir string, settings map[string]string) error {
	unplaced := maps.Clone(settings)
	for _, file := range siteFiles {
		placed := map[string]string{}
		for key, value := range unplaced {
			if slices.ContainsFunc(file.prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
				placed[key] = value
				delete(unplaced, key)
			}
		}
		if err := writeSiteFile(filepath.Join(dir, file.name), placed); err != nil {
			return err
		}
	}
	return nil
}

func writeSiteFile(path string, settings map[string]string) error {
	var content siteFile
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		content.Properties = append(content.Properties, property{Name: key, Value: settings[key]})
	}
	text, err := xml.MarshalIndent(content, "", "  ")
	if err != nil {
		return err
	}
	return writeReadableFile(path, append(text, '\n'))
}

func readSiteFiles(dir string) (map[string]string, error) {
	settings := map[string]string{}
	for _, file := range siteFiles {
		text, err := os.ReadFile(filepath.Join(dir, file.name))
		if err != nil {
			return nil, err
		}
		var content siteFile
		if err := xml.Unmarshal(text, &content); err != nil {
			return nil, fmt.Errorf("%s: %w", file.name, err)
		}
		for _, p := range content.Properties {
			settings[p.Name] = p.Value
		}
	}
	return settings, nil
}
