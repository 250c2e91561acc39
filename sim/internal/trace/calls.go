package trace

import (
	"strings"

	"bobbin/domain"
	"bobbin/domain/inert"
)

// callWords say that a call is to be made and that it has been. "@" stands for its subject.
type callWords struct {
	do, done string
	party    party
}

var calls = map[domain.Op]callWords{
	domain.OpClaim:           {"claim @", "@ is claimed", partyHost},
	domain.OpScrub:           {"scrub @", "@ is scrubbed", partyHost},
	domain.OpLaunch:          {"launch @", "@ is launched", partyHost},
	domain.OpSendSignal:      {"signal @", "@ is signalled", partyHost},
	domain.OpRemoveContainer: {"remove @'s files", "@'s files are removed", partyHost},
	domain.OpRemoveResource:  {"remove @", "@ is removed", partyHost},
	domain.OpThinApp:         {"thin @'s files", "@'s files are thinned", partyHost},
	domain.OpRemoveApp:       {"remove @'s files", "@'s files are removed", partyHost},
	domain.OpHandOverApp:     {"hand over @'s files", "@'s files are handed over", partyHost},
	domain.OpRemoveKeptApp:   {"remove @'s kept files", "@'s kept files are removed", partyHost},
	domain.OpHandOverLogs:    {"hand over @'s logs", "@'s logs are handed over", partyHost},
	domain.OpRemoveLogs:      {"remove @'s logs", "@'s logs are removed", partyHost},
	domain.OpUnregister:      {"unregister", "RM lets the node go", partyManager},
	domain.OpResize:          {"resize @", "@ is resized", partyHost},
	domain.OpLinkResources:   {"link resources into @", "@ has its new links", partyHost},
	domain.OpResetContainer:  {"reset @", "@ is reset", partyHost},
	domain.OpRunScript:       {"ask @", "@ answers", partyHost},
	domain.OpCheckHost:       {"ask @", "@ answers", partyHost},
	domain.OpAggregateLogs:   {"upload @'s logs", "@'s logs are uploaded", partyHost},
	domain.OpFetch:           {"fetch @", "@ is fetched", partyHost},
	domain.OpPublish:         {"upload @", "@ is in the shared cache", partyHost},
	domain.OpDropOriginal:    {"drop @'s original", "@'s original is dropped", partyHost},
	domain.OpWeigh:           {"weigh @", "@ is weighed", partyHost},
	domain.OpCheckDisk:       {"check @", "@ is checked", partyHost},
	domain.OpWatchTags:       {"read the tags", "the tags are read", partyHost},
	domain.OpLookUpGroups:    {"look up @'s groups", "@'s groups are found", partyHost},
	domain.OpMeasure:         {"measure the containers", "the containers are measured", partyHost},
	domain.OpAwait:           {"await @", "@ exits", partyHost},
	domain.OpRegister:        {"register", "RM admits the node", partyManager},
	domain.OpHeartbeat:       {"heartbeat", "RM answers the heartbeat", partyManager},
}

func wordsFor(op domain.Op) callWords {
	if words, ok := calls[op]; ok {
		return words
	}
	name := inert.Line(string(op))
	return callWords{do: name + " @", done: name + " @ is done", party: partyHost}
}

func (n *node) fill(words string, id domain.Subject) string {
	return strings.Replace(words, "@", n.nameOf(id), 1)
}
