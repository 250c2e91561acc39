package domain

// ServiceData says where an application's data for auxiliary services, such as its shuffle secret, is stored.
type ServiceData struct {
	Launch LaunchHandle
	// Attempt is the latest that has sent any. A later one may have another secret.
	Attempt int32
	// Names lists the services that it is for.
	Names []string `json:",omitempty"`
}

// ServiceEntry is something that an auxiliary service must remember of an application, such as where an executor keeps its files.
// It is recorded, so it holds no secret.
type ServiceEntry struct {
	App                 AppID
	Service, Key, Value string
}

// Size is roughly the room that it takes.
func (e ServiceEntry) Size() int {
	const overhead = 128
	return overhead + len(e.Service) + len(e.Key) + len(e.Value)
}

// EntryRecord is the record of a [ServiceEntry].
type EntryRecord struct {
	isRecord
	ServiceEntry
	// Number counts an application's entries from 1.
	Number uint32
}

// Subject returns the entry.
func (r EntryRecord) Subject() Subject {
	return Subject{kind: entrySubject, cluster: r.App.Cluster, seqs: seqs{app: r.App.Seq}, number: uint64(r.Number)}
}

// EnrolCalled is a service's request to keep an entry.
type EnrolCalled struct {
	isEvent
	Call  CallID
	Entry ServiceEntry
}

// CallID implements [Request].
func (e EnrolCalled) CallID() CallID { return e.Call }

// Flow is the series of runs that an application belongs to, by which the timeline service files it.
type Flow struct {
	Name, Version string
	Run           int64
}
