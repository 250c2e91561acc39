package doctor

import (
	"errors"
	"slices"

	"bobbin/adapters/siteconf"
	"bobbin/cmd/bobbin/internal/keys"
	"bobbin/cmd/bobbin/internal/settings"
)

const topicSettings = "settings"

// Settings reads them as "bobbin serve" would.
func Settings(config *siteconf.Config) []Finding {
	node, _, err := settings.Clustered(config)
	return settingsFindings(config, node, err)
}

// Unreadable is the finding for site files that cannot be loaded.
func Unreadable(err error) Finding {
	return Finding{Level: Fault, Topic: topicSettings, Text: err.Error(), Remedy: "Mend that, or name the right directory with --conf. No other check can run without the settings."}
}

func settingsFindings(config *siteconf.Config, node settings.Node, faults error) (findings []Finding) {
	for _, err := range leaves(faults) {
		findings = append(findings, Finding{Level: Fault, Topic: topicSettings, Text: err.Error(), Remedy: settingRemedy(err)})
	}
	for _, notice := range node.Notices {
		findings = append(findings, Finding{Level: Warning, Topic: topicSettings, Text: notice})
	}
	for _, remark := range config.Remarks() {
		findings = append(findings, Finding{Level: Warning, Topic: topicSettings, Text: remark.Text, Remedy: remark.Remedy})
	}
	return findings
}

func leaves(err error) []error {
	joined, isJoined := err.(interface{ Unwrap() []error })
	if !isJoined {
		return slices.DeleteFunc([]error{err}, func(err error) bool { return err == nil })
	}
	var all []error
	for _, part := range joined.Unwrap() {
		all = append(all, leaves(part)...)
	}
	return all
}

func settingRemedy(err error) string {
	bad, isValue := errors.AsType[*siteconf.ValueError](err)
	if !isValue {
		return "Correct that file."
	}
	switch key, _ := keys.Find(bad.Key); {
	case key.Reaction == keys.Stops:
		return "Remove " + bad.Key + " or, if jobs need it, keep this worker on Hadoop's NodeManager."
	case bad.File != "":
		return "Do as that says, or change the value at " + bad.File + "."
	default:
		return "Do as that says, or set " + bad.Key + " in the site files."
	}
}
