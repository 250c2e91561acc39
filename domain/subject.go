package domain

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Subject names anything that has a lifecycle. The zero value is the node itself.
type Subject struct {
	// Four words without padding hash in one pass, and stay in registers.
	kind    subjectKind
	cluster int64
	seqs    seqs
	number  uint64
}

type seqs struct{ app, attempt int32 }

type subjectKind uint64

const (
	nodeSubject subjectKind = iota
	appSubject
	containerSubject
	leaseSubject
	resourceSubject
	diskSubject
	healthSubject
	probeSubject
	entrySubject
)

// Kind is the name of a kind of subject, and of its [Lifecycle].
type Kind string

// The kinds. A probe and an entry have no lifecycle.
const (
	KindNode      Kind = "node"
	KindApp       Kind = "application"
	KindContainer Kind = "container"
	KindLease     Kind = "lease"
	KindResource  Kind = "resource"
	KindDisk      Kind = "disk"
	KindHealth    Kind = "health"
	KindProbe     Kind = "probe"
	KindEntry     Kind = "entry"
)

var kinds = [...]Kind{
	nodeSubject: KindNode, appSubject: KindApp, containerSubject: KindContainer, leaseSubject: KindLease,
	resourceSubject: KindResource, diskSubject: KindDisk, healthSubject: KindHealth, probeSubject: KindProbe, entrySubject: KindEntry,
}

// Kind returns what the subject names.
func (s Subject) Kind() Kind { return kinds[s.kind] }

// Subject returns the application as a subject.
func (id AppID) Subject() Subject {
	return Subject{kind: appSubject, cluster: id.Cluster, seqs: seqs{app: id.Seq}}
}

// Subject returns the container as a subject.
func (id ContainerID) Subject() Subject {
	app := id.Attempt.App
	return Subject{kind: containerSubject, cluster: app.Cluster, seqs: seqs{app.Seq, id.Attempt.Seq}, number: uint64(id.Seq)}
}

// Subject returns the uid's lease as a subject.
func (uid UID) Subject() Subject { return Subject{kind: leaseSubject, number: uint64(uid)} }

// Subject returns the resource as a subject.
func (id ResourceID) Subject() Subject { return Subject{kind: resourceSubject, number: uint64(id)} }

// DiskNumber counts the local directories from 1, in the order of the configuration, and then the other log directories.
type DiskNumber uint32

// Subject returns the directory's disk as a subject.
func (n DiskNumber) Subject() Subject { return Subject{kind: diskSubject, number: uint64(n)} }

// HealthSubject returns the node's health as a subject.
func HealthSubject() Subject { return Subject{kind: healthSubject} }

// ProbeNumber counts the configuration's probes from 1.
type ProbeNumber uint32

// Subject returns the probe as a subject.
func (n ProbeNumber) Subject() Subject { return Subject{kind: probeSubject, number: uint64(n)} }

func (s Subject) appID() AppID { return AppID{Cluster: s.cluster, Seq: s.seqs.app} }

func (s Subject) containerID() ContainerID {
	return ContainerID{Attempt: AttemptID{App: s.appID(), Seq: s.seqs.attempt}, Seq: int64(s.number)}
}

// App returns the application that the subject names, if it names one.
func (s Subject) App() (AppID, bool) { return s.appID(), s.kind == appSubject }

// Container returns the container that the subject names, if it names one.
func (s Subject) Container() (ContainerID, bool) { return s.containerID(), s.kind == containerSubject }

// UID returns the uid that the subject names, if it names one.
func (s Subject) UID() (UID, bool) { return UID(s.number), s.kind == leaseSubject }

// Resource returns the resource that the subject names, if it names one.
func (s Subject) Resource() (ResourceID, bool) {
	return ResourceID(s.number), s.kind == resourceSubject
}

// Disk returns the disk that the subject names, if it names one.
func (s Subject) Disk() (DiskNumber, bool) { return DiskNumber(s.number), s.kind == diskSubject }

// Probe returns the probe that the subject names, if it names one.
func (s Subject) Probe() (ProbeNumber, bool) { return ProbeNumber(s.number), s.kind == probeSubject }

// String gives the id of what it is about.
func (s Subject) String() string {
	switch s.kind {
	case appSubject:
		return s.appID().String()
	case containerSubject:
		return s.containerID().String()
	case leaseSubject:
		return "uid_" + strconv.FormatUint(s.number, 10)
	case resourceSubject, diskSubject, probeSubject:
		return string(s.Kind()) + "_" + strconv.FormatUint(s.number, 10)
	case entrySubject:
		return "entry_" + strconv.FormatUint(s.number, 10) + "_" + s.appID().String()
	default:
		return string(s.Kind())
	}
}

// MarshalText returns what String does.
func (s Subject) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what String returns.
func (s *Subject) UnmarshalText(text []byte) (err error) {
	*s = Subject{}
	switch kind, number, _ := strings.Cut(string(text), "_"); kind {
	case "node":
	case "application":
		var id AppID
		err = id.UnmarshalText(text)
		*s = id.Subject()
	case "container":
		var id ContainerID
		err = id.UnmarshalText(text)
		*s = id.Subject()
	case "uid":
		s.kind = leaseSubject
		s.number, err = strconv.ParseUint(number, 10, 32)
	case "resource":
		s.kind = resourceSubject
		s.number, err = strconv.ParseUint(number, 10, 64)
	case "disk":
		s.kind = diskSubject
		s.number, err = strconv.ParseUint(number, 10, 31)
	case "health":
		s.kind = healthSubject
	case "probe":
		s.kind = probeSubject
		s.number, err = strconv.ParseUint(number, 10, 31)
	case "entry":
		*s, err = parseEntry(number)
	default:
		err = fmt.Errorf("%q names no container, application, uid, resource or disk", text)
	}
	return err
}

func parseEntry(text string) (Subject, error) {
	var record EntryRecord
	number, app, _ := strings.Cut(text, "_")
	n, err := strconv.ParseUint(number, 10, 32)
	record.Number = uint32(n)
	err = cmp.Or(err, record.App.UnmarshalText([]byte(app)))
	return record.Subject(), err
}

// Compare orders subjects by kind, then by id.
func (s Subject) Compare(other Subject) int {
	switch {
	case s.kind != other.kind:
		return cmp.Compare(s.kind, other.kind)
	case s.appID() != other.appID():
		return s.appID().Compare(other.appID())
	case s.seqs.attempt != other.seqs.attempt:
		return cmp.Compare(s.seqs.attempt, other.seqs.attempt)
	default:
		return cmp.Compare(int64(s.number), int64(other.number))
	}
}
