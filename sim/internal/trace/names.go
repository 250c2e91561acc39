package trace

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"bobbin/domain"
	"bobbin/domain/inert"
)

// names gives each subject a short name that no other on its node has.
// The node "" holds those that all nodes share.
type names struct {
	given map[onNode[domain.Subject]]string
	uses  map[onNode[string]]int
}

type onNode[T comparable] struct {
	node  string
	value T
}

func (ns names) find(node string, id domain.Subject) string {
	return cmp.Or(ns.given[onNode[domain.Subject]{node, id}], ns.given[onNode[domain.Subject]{"", id}])
}

// give numbers a name from its second use on: job.jar, job.jar#2.
func (ns names) give(node string, id domain.Subject, name string) string {
	name = inert.Line(name)
	for base := name; ; {
		ns.uses[onNode[string]{node, base}]++
		if use := ns.uses[onNode[string]{node, base}]; use > 1 {
			name = base + "#" + strconv.Itoa(use)
		}
		taken := name != base && ns.uses[onNode[string]{node, name}] > 0 || node != "" && ns.uses[onNode[string]{"", name}] > 0
		if !taken {
			break
		}
	}
	ns.uses[onNode[string]{node, name}] = max(ns.uses[onNode[string]{node, name}], 1)
	ns.given[onNode[domain.Subject]{node, id}] = name
	return name
}

var idPattern = regexp.MustCompile(`\b(?:container_e?|application_|uid_|resource_)[0-9]+(?:_[0-9]+)*\b`)

// retell makes someone else's text printable, and puts names in place of the ids that have one.
func (ns names) retell(node, text string) string {
	return idPattern.ReplaceAllStringFunc(inert.Line(text), func(word string) string {
		var id domain.Subject
		if id.UnmarshalText([]byte(word)) != nil {
			return word
		}
		return cmp.Or(ns.find(node, id), word)
	})
}

func (n *node) retell(text string) string { return n.trace.names.retell(n.key, text) }

// nameOf makes a name up from the id if none was given: app7, its container app7.2, uid1.
func (n *node) nameOf(id domain.Subject) string {
	names := n.trace.names
	if name := names.find(n.key, id); name != "" {
		return name
	}
	if app, ok := id.App(); ok {
		return names.give("", id, "app"+strconv.Itoa(int(app.Seq)))
	}
	if container, ok := id.Container(); ok {
		return names.give("", id, n.nameOf(container.App().Subject())+containerSuffix(container))
	}
	if uid, ok := id.UID(); ok {
		return names.give(n.key, id, "uid"+strconv.FormatUint(uint64(uid), 10))
	}
	if id.Kind() == domain.KindDisk || id.Kind() == "probe" {
		return names.give(n.key, id, strings.Replace(id.String(), "_", "", 1))
	}
	if id.Kind() == domain.KindEntry {
		number, _, _ := strings.Cut(id.String(), "_application")
		app, _ := id.App()
		return n.nameOf(app.Subject()) + "'s " + strings.Replace(number, "_", " ", 1)
	}
	if id == (domain.Subject{}) {
		return n.name
	}
	return id.String() // not given, since a resource's file name may yet turn up
}

// containerSuffix has the attempt, unless it is the first, and the number without the ResourceManager's epoch.
func containerSuffix(id domain.ContainerID) string {
	text := id.String()
	suffix := "." + cmp.Or(strings.TrimLeft(text[strings.LastIndexByte(text, '_')+1:], "0"), "0")
	if id.Attempt.Seq != 1 {
		suffix = "." + strconv.Itoa(int(id.Attempt.Seq)) + suffix
	}
	return suffix
}

func (n *node) rename(id domain.Subject, name string) {
	n.trace.names.give(n.key, id, name)
	n.refreshName(id)
}

func (n *node) refreshName(id domain.Subject) {
	if s := n.subjects[id]; s != nil {
		s.name = n.nameOf(id)
	}
}

// learnFileNames looks through a whole step, since a resource's first transition comes before its record.
func (n *node) learnFileNames(event domain.Event, effects []domain.Effect) {
	if started, ok := event.(domain.Started); ok {
		for _, record := range started.Records {
			n.learnFromRecord(record)
		}
	}
	for _, effect := range effects {
		switch e := effect.(type) {
		case domain.Changed:
			if e.From == domain.ResourceNew {
				n.forgetEarlierDownload(e.Subject)
			}
		case domain.Save:
			n.learnFromRecord(e.Record)
		case domain.Fetch:
			n.learnFromEntry(e.Entry)
		case domain.RemoveResource:
			n.learnFromEntry(e.Entry)
		case domain.Launch:
			for _, link := range e.Links {
				n.learnFromEntry(link.Target)
			}
		}
	}
}

func (n *node) learnFromRecord(record domain.Record) {
	if r, ok := record.(domain.ResourceRecord); ok {
		n.learnFromEntry(r.Entry)
	}
}

func (n *node) learnFromEntry(entry domain.CacheEntry) {
	if id := entry.ID.Subject(); entry.Name != "" && n.trace.names.find(n.key, id) == "" {
		n.rename(id, entry.Name)
	}
}

// forgetEarlierDownload makes way for a new subject, since a restarted node uses the ids of removed resources again.
func (n *node) forgetEarlierDownload(id domain.Subject) {
	if n.subjects[id] != nil {
		delete(n.subjects, id)
		delete(n.trace.names.given, onNode[domain.Subject]{n.key, id})
	}
}
