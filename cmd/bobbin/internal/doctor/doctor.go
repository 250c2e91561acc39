package doctor

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"bobbin/adapters/linux"
	"bobbin/adapters/settings"
	"bobbin/adapters/siteconf"
)

// checkup is a node's settings. Those of the keys in unusable are not to be relied on.
type checkup struct {
	config   *siteconf.Config
	node     settings.Node
	cluster  settings.Cluster
	unusable []string
	// patience is how long a service may take to answer.
	patience time.Duration
}

// Examine checks the settings, the host and the cluster's services. It goes on after a fault,
// but leaves out a check whose own settings are unusable.
func Examine(ctx context.Context, config *siteconf.Config, patience time.Duration) []Finding {
	node, cluster, err := settings.Clustered(config)
	p := &checkup{config: config, node: node, cluster: cluster, patience: patience}
	for _, fault := range leaves(err) {
		if bad, is := errors.AsType[*siteconf.ValueError](fault); is {
			p.unusable = append(p.unusable, bad.Key)
		} else if bad, is := errors.AsType[*settings.FileError](fault); is {
			p.unusable = append(p.unusable, bad.Key)
		}
	}
	host := linux.Examine(p.usableHost(), node.Core.Disks)
	findings := settingsFindings(config, node, err)
	for _, observation := range host.Observations {
		findings = append(findings, fromHost(observation))
	}
	if !host.Occupied {
		findings = append(findings, p.ports()...)
	}
	findings = slices.Concat(findings, p.siteFiles(), p.poolSize(), p.capacity(), p.jobs(), p.classPaths(), p.stores(ctx), p.services(ctx))
	for i := range findings {
		findings[i].Text = javaFrames.ReplaceAllString(findings[i].Text, "")
	}
	return findings
}

var javaFrames = regexp.MustCompile(`(\n\tat .*)+\n?`)

// lacks reports whether an unusable key holds one of these words.
func (p *checkup) lacks(words ...string) bool {
	return slices.ContainsFunc(p.unusable, func(key string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(key, word) })
	})
}

func (p *checkup) usableHost() linux.Config {
	host := p.node.Host
	if p.lacks("local-dirs") {
		host.LocalDirs = nil
	}
	if p.lacks("log-dirs") {
		host.LogDirs = nil
	}
	if p.lacks("recovery.dir") {
		host.StateDir = ""
	}
	if p.lacks("pool", "bobbin.node.user") {
		host.Pool, host.Tagging = nil, linux.Tagging{}
	}
	return host
}

func fromHost(o linux.Observation) Finding {
	f := Finding{Level: Fault, Topic: o.Topic, Text: o.Text, Remedy: o.Remedy, Run: shellLine(o.Command)}
	if o.Remedy == "" {
		f.Level = Sound
	} else if o.Tolerable {
		f.Level = Warning
	}
	return f
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func shellLine(command []string) string {
	words := slices.Clone(command)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func sound(topic, format string, args ...any) Finding {
	return Finding{Level: Sound, Topic: topic, Text: fmt.Sprintf(format, args...)}
}

func readFile(_ context.Context, path string) ([]byte, error) { return siteconf.ReadText(path) }
