package domain

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// AppID names an application: the ResourceManager's start time and a counter.
type AppID struct {
	Cluster int64
	Seq     int32
}

// AttemptID names one attempt to run an application.
type AttemptID struct {
	App AppID
	Seq int32
}

// ContainerID names a container. Seq holds the ResourceManager's epoch from bit 40 up.
type ContainerID struct {
	Attempt AttemptID
	Seq     int64
}

// ResourceID names one downloaded copy of a resource, and its directory in a cache.
type ResourceID uint64

// UID is a Unix user id from the pool. Zero means that there is no pool.
type UID uint32

// LaunchHandle stands for a launch's commands, environment and credentials, which the core never sees.
type LaunchHandle uint64

// CallID matches a [Reply] to the call that it answers.
type CallID uint64

const epochShift = 40

// String returns the id as Hadoop prints it.
func (id AppID) String() string { return fmt.Sprintf("application_%d_%04d", id.Cluster, id.Seq) }

// String returns the id as Hadoop prints it.
func (id AttemptID) String() string {
	return fmt.Sprintf("appattempt_%d_%04d_%06d", id.App.Cluster, id.App.Seq, id.Seq)
}

// String returns the id as Hadoop prints it.
func (id ContainerID) String() string {
	prefix := "container"
	if epoch := id.Seq >> epochShift; epoch != 0 {
		prefix = fmt.Sprintf("container_e%02d", epoch)
	}
	return fmt.Sprintf("%s_%d_%04d_%02d_%06d", prefix, id.App().Cluster, id.App().Seq, id.Attempt.Seq, id.Seq&(1<<epochShift-1))
}

// App returns the application that the container belongs to.
func (id ContainerID) App() AppID { return id.Attempt.App }

// Compare orders applications by age.
func (id AppID) Compare(other AppID) int {
	return cmp.Or(cmp.Compare(id.Cluster, other.Cluster), cmp.Compare(id.Seq, other.Seq))
}

// Compare orders containers by application, attempt and age.
func (id ContainerID) Compare(other ContainerID) int {
	return id.Subject().Compare(other.Subject())
}

// ParseAppID reads what [AppID.String] prints.
func ParseAppID(text string) (AppID, error) {
	if n, ok := numbers(text, "application_"); ok && len(n) == 2 {
		if id := (AppID{Cluster: n[0], Seq: int32(n[1])}); id.String() == text {
			return id, nil
		}
	}
	return AppID{}, fmt.Errorf("%q is not an application id", text)
}

// ParseAttemptID reads what [AttemptID.String] prints.
func ParseAttemptID(text string) (AttemptID, error) {
	if n, ok := numbers(text, "appattempt_"); ok && len(n) == 3 {
		if id := (AttemptID{App: AppID{Cluster: n[0], Seq: int32(n[1])}, Seq: int32(n[2])}); id.String() == text {
			return id, nil
		}
	}
	return AttemptID{}, fmt.Errorf("%q is not an attempt's id", text)
}

// ParseContainerID reads what [ContainerID.String] prints.
func ParseContainerID(text string) (ContainerID, error) {
	n, ok := numbers(text, "container_e")
	if !ok {
		n, ok = numbers(text, "container_")
		n = append([]int64{0}, n...)
	}
	if ok && len(n) == 5 {
		attempt := AttemptID{App: AppID{Cluster: n[1], Seq: int32(n[2])}, Seq: int32(n[3])}
		if id := (ContainerID{Attempt: attempt, Seq: n[0]<<epochShift | n[4]}); id.String() == text {
			return id, nil
		}
	}
	return ContainerID{}, fmt.Errorf("%q is not a container id", text)
}

func numbers(text, prefix string) ([]int64, bool) {
	rest, ok := strings.CutPrefix(text, prefix)
	if !ok {
		return nil, false
	}
	var all []int64
	for field := range strings.SplitSeq(rest, "_") {
		n, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			return nil, false
		}
		all = append(all, n)
	}
	return all, true
}

// MarshalText returns the id as Hadoop prints it.
func (id AppID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText is [ParseAppID].
func (id *AppID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseAppID(string(text))
	return err
}

// MarshalText returns the id as Hadoop prints it.
func (id ContainerID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText is [ParseContainerID].
func (id *ContainerID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseContainerID(string(text))
	return err
}
