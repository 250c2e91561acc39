// Package notice says what services outside the node's process are told of its containers and applications.
// They may die at any time, and their successors are told what is live.
package notice

import (
	"time"

	"bobbin/domain"
)

// Kind is what has happened.
type Kind string

// The kinds about a container, in the order in which they can come.
const (
	Begun      Kind = "begun"
	Localizing Kind = "localizing"
	Localized  Kind = "localized"
	Killed     Kind = "killed"
	Ended      Kind = "ended"
)

// The kinds about an application.
const (
	// Joined means that it has brought data for some services.
	Joined Kind = "joined"
	// Finished comes after the ends of all its containers.
	Finished Kind = "finished"
)

// Notice is one piece of news. It holds no secret.
type Notice struct {
	Kind Kind
	Time time.Time
	App  domain.AppID
	User string
	// Spec is nil unless it is about a container, and Outcome zero unless that is killed or has ended.
	Spec    *domain.ContainerSpec
	Outcome domain.Outcome
	// Launch has the data of [Joined], for those Services.
	Launch   domain.LaunchHandle
	Services []string
	// Replayed means that an earlier listener may have had it.
	Replayed bool
}
