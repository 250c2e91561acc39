package registry

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"bobbin/domain"
)

// The attributes that tie a record to something in YARN.
const (
	AttributeID          = "yarn:id"
	AttributePersistence = "yarn:persistence"
)

// Persistence says with what a record ends.
type Persistence string

// The policies. A record that names none is permanent.
const (
	Permanent    Persistence = "permanent"
	PerApp       Persistence = "application"
	PerAttempt   Persistence = "application-attempt"
	PerContainer Persistence = "container"
)

// Tie is what a record lasts as long as.
type Tie struct {
	Persistence Persistence
	// ID is set only as far down as the persistence goes.
	ID domain.ContainerID
}

// Tie reads the record's attributes. An id may be spelt as in paths, with hyphens and "ctr".
func (r Record) Tie() (tie Tie, err error) {
	id := strings.Replace(strings.ReplaceAll(r.Attributes[AttributeID], "-", "_"), "ctr_", "container_", 1)
	tie.Persistence = Persistence(r.Attributes[AttributePersistence])
	switch tie.Persistence {
	case "", Permanent:
		return Tie{Persistence: Permanent}, nil
	case PerApp:
		tie.ID.Attempt.App, err = domain.ParseAppID(id)
	case PerAttempt:
		tie.ID.Attempt, err = domain.ParseAttemptID(id)
	case PerContainer:
		tie.ID, err = domain.ParseContainerID(id)
	default:
		return Tie{}, fmt.Errorf("%s is %.40q, not %s, %s, %s or %s", AttributePersistence, tie.Persistence, Permanent, PerApp, PerAttempt, PerContainer)
	}
	if err != nil {
		return Tie{}, fmt.Errorf("%s is %s, and %s, %.80q, is not the id of one", AttributePersistence, tie.Persistence, AttributeID, r.Attributes[AttributeID])
	}
	return tie, nil
}

// AppState is a ResourceManager's word on an application.
type AppState struct {
	ID   domain.AppID
	User string
	// Running means that an attempt has registered. Before that, the application is neither.
	Running, Ended bool
	// Attempt is the latest.
	Attempt int32
}

// Owns reports whether a path lies in a home of the application's submitter.
func (a AppState) Owns(path Path) bool {
	home, inHome := path.Home()
	homes, _ := Homes(a.User)
	return inHome && path != home && slices.Contains(homes, home)
}

// Roll is a ResourceManager's list of an application's live containers.
type Roll struct {
	Containers []domain.ContainerID
	// ManagerID is when that ResourceManager became the active one, in milliseconds since 1970.
	ManagerID int64
}

// IsWhole reports whether a container that the roll lacks has ended. A ResourceManager that has taken
// over an application hears of its containers only as their nodes return, which they may do until they expire.
func (r Roll) IsWhole(app domain.AppID, now time.Time, nodeExpiry time.Duration) bool {
	const clockSkew = time.Minute
	return app.Cluster == r.ManagerID || now.Sub(time.UnixMilli(r.ManagerID)) > nodeExpiry+clockSkew
}

// HasEnded judges a tie by its application's state and, unless nil, a whole roll. Both must be newer than the record.
func (t Tie) HasEnded(app AppState, roll *Roll) bool {
	switch {
	case t.Persistence == Permanent || t.ID.App() != app.ID:
		return false
	case app.Ended:
		return true
	case t.Persistence == PerAttempt:
		return t.ID.Attempt.Seq < app.Attempt
	case t.Persistence == PerContainer: // which may outlive its attempt
		return roll != nil && !slices.Contains(roll.Containers, t.ID)
	default:
		return false
	}
}
