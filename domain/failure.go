package domain

import (
	"cmp"
	"errors"
	"fmt"
)

// CallError is the failure of a [Call], in a form that survives sockets and recordings.
type CallError struct {
	// Kind is empty for a failure that the core treats like any other.
	Kind FailureKind `json:",omitempty"`
	Text string
	// Resources has all that are [Missing], in the order of their links.
	Resources []ResourceID `json:",omitempty"`
	// Lacking is how many more bytes the disk of a download must spare. It is zero unless that has stopped for room that could be made.
	Lacking int64 `json:",omitempty"`
}

// FailureKind is what the core needs to know of a failure.
type FailureKind string

// The kinds.
const (
	// Missing is for a launch that started nothing, because its links' targets are gone or cannot be read.
	// A container that has been launched before never has it.
	Missing FailureKind = "missing"
	// Shortage is for the node's own want of something, such as descriptors, memory or room.
	// It says nothing against the job, or the disk.
	Shortage FailureKind = "shortage"
	// Cramped is for a download that has stopped short of filling its disk, and Oversized for one that
	// needs more than half of that, so that the want is not the node's.
	Cramped   FailureKind = "cramped"
	Oversized FailureKind = "oversized"
	// Hopeless is for what waiting would not mend, such as a refused token.
	Hopeless FailureKind = "hopeless"
	// Unreachable is for a registry that has given no verdict on an image.
	Unreachable FailureKind = "unreachable"
	// Unsaved is for a removal that has left what is nowhere else yet: logs that have come or changed since their upload,
	// or an exit status that the store has not taken.
	Unsaved FailureKind = "unsaved"
	// Decommissioned is for the end of a node that its cluster has excluded or shut down.
	Decommissioned FailureKind = "decommissioned"
)

func (e *CallError) Error() string { return e.Text }

// Mark returns an error with the same text, and this kind.
func (k FailureKind) Mark(err error) error { return &CallError{Kind: k, Text: err.Error()} }

// Marks reports whether an error is of this kind, or wraps one that is.
func (k FailureKind) Marks(err error) bool { return err != nil && FailureOf(err).Kind == k }

// MissingResources returns the error of a launch that lacks them.
func MissingResources(ids ...ResourceID) error {
	return &CallError{Kind: Missing, Text: fmt.Sprint("the resources ", ids, " have gone from their disks"), Resources: ids}
}

// FailureOf returns an error's whole text, which is never empty, with the kind of the first [CallError] that it wraps. It returns nil for nil.
func FailureOf(err error) *CallError {
	if err == nil {
		return nil
	}
	var failure CallError
	if marked, ok := errors.AsType[*CallError](err); ok {
		failure = *marked
	}
	failure.Text = cmp.Or(err.Error(), "unknown error")
	return &failure
}
