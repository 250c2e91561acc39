package settings

import (
	"strings"

	"bobbin/adapters/settings/keys"
)

// checkUnsupported refuses what every job or the node's security depends on, and warns of the rest.
func (r *reader) checkUnsupported() {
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
