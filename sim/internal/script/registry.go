package script

import (
	"bobbin/domain/registry"
)

// Bind stores a record in the registry, in place of any at its path. Binding a name again ties it anew.
type Bind struct {
	Name string
	// Of is an application or a container.
	Of        string
	Permanent bool
	// In is the user whose home it lies in, unless that is its own submitter. Beneath is an earlier record.
	In, Beneath string
	// Afresh removes the old node first, where otherwise it is overwritten.
	Afresh bool
}

// Depose ends the keeper's session with ZooKeeper.
type Depose struct{}

// KindRecord is a record of the registry.
const KindRecord Kind = "record"

// The states of a record.
const (
	RecordBound = "bound"
	RecordGone  = "gone"
)

func readBind(again bool) func(*line) Action {
	return func(l *line) Action {
		bind := Bind{Afresh: l.flag("afresh", false), Permanent: l.flag("permanent", false)}
		if again {
			bind.Name = l.refer(l.word("a record"), KindRecord)
		} else {
			bind.Name = l.declare(KindRecord)
			bind.Beneath = read(l, "beneath", "", func(_, name string) string { return l.refer(name, KindRecord) })
			bind.In = read(l, "in", "", func(_, user string) string {
				if _, err := registry.Homes(user); err != nil {
					l.complain("%v", err)
				}
				return user
			})
		}
		bind.Of = l.refer(l.required("of"), KindApp, KindContainer)
		return bind
	}
}
