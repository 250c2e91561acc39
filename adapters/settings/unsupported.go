package settings

import (
	"slices"
	"strings"

	"bobbin/adapters/settings/keys"
)

// checkUnsupported refuses what every job or the node's security depends on, and warns of the rest.
func (r *reader) checkUnsupported() {
	r.checkRuntimes()
	for _, entry := range r.Entries() {
		switch key, _ := keys.Find(entry.Key); {
		case !key.SwitchedOn(entry.Value) || r.belongsToWhatIsOff(entry.Key):
		case key.Reaction == keys.Stops:
			r.RejectWith(entry.Key, "is not supported: "+key.Note, key.Remedy)
		default:
			r.advise(r.Describe(entry.Key)+" has no effect: "+key.Note, key.Remedy)
		}
	}
}

// belongsToWhatIsOff reports whether a key names a class that Hadoop's node would not load either.
func (r *reader) belongsToWhatIsOff(key string) bool {
	return strings.HasPrefix(key, keys.Prefix+"network-tagging.") && !r.wantsHandler(taggingHandler, keys.Tagging)
}

// checkRuntimes refuses the one list that does more than permit: one that leaves out the bare host.
func (r *reader) checkRuntimes() {
	allowed := keys.AllowedRuntimes.In(r.Aside())
	if len(allowed) > 0 && !slices.ContainsFunc(allowed, func(runtime string) bool { return strings.EqualFold(runtime, "default") }) {
		r.RejectWith(keys.AllowedRuntimes.Name, "forbids containers on the bare host, and Bobbin has no other runtime",
			"Add default to it or, if no container may run on the host, keep this worker on Hadoop's NodeManager.")
	}
}
