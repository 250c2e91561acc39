package settings

import (
	"slices"
	"strings"

	"bobbin/adapters/siteconf"
	"bobbin/cmd/bobbin/internal/keys"
)

// checkUnsupported refuses what security or jobs depend on, and warns of the rest.
func (r *reader) checkUnsupported() {
	for _, entry := range r.Entries() {
		key, _ := keys.Find(entry.Key)
		if !key.SwitchedOn(entry.Value) {
			continue
		}
		if key.Reaction == keys.Stops {
			r.Reject(entry.Key, "is not supported: "+key.Note)
		} else {
			r.notice(r.Describe(entry.Key) + " has no effect: " + key.Note)
		}
	}
	if r.Bool("yarn.timeline-service.enabled") && strings.Contains(r.String("yarn.timeline-service.version")+","+r.String("yarn.timeline-service.versions"), "2") {
		r.notice("Bobbin has no collector for Timeline Service v2, so it records neither this node's containers nor their applications' events")
	}
}

// misspellings comes last, since a key that has been asked for is a real one.
func (r *reader) misspellings() (notices []string) {
	unclassed := slices.DeleteFunc(r.Entries(), func(entry siteconf.Entry) bool {
		_, classed := keys.Find(entry.Key)
		return classed
	})
	if len(unclassed) == 0 {
		return nil
	}
	speller := keys.NewSpeller(r.Known())
	for _, entry := range unclassed {
		if speller.Knows(entry.Key) {
			continue
		}
		if meant := speller.Meant(entry.Key); meant != "" {
			notices = append(notices, entry.Origin+": there is no key "+entry.Key+"; did you mean "+meant+"?")
		} else if keys.InScope(entry.Key) {
			notices = append(notices, entry.Origin+": there is no key "+entry.Key+", so it has no effect")
		}
	}
	return notices
}
