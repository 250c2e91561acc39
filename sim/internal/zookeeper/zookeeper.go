// Package zookeeper is a simulated ZooKeeper. It keeps ACLs, and enforces none.
package zookeeper

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"bobbin/domain/registry"
	"bobbin/ports"
	"bobbin/sim/internal/agenda"
)

// SessionLife is how long a silent session lasts.
const SessionLife = 4 * time.Second

// Ensemble is the servers, as one.
type Ensemble struct {
	agenda *agenda.Agenda
	nodes  map[registry.Path]*ports.TreeNode
	stamp  int64
	holder *Session // of the office
}

// New returns one that has no node.
func New(clock *agenda.Agenda) *Ensemble {
	return &Ensemble{agenda: clock, nodes: map[registry.Path]*ports.TreeNode{}}
}

// Node returns nil for one that does not exist.
func (e *Ensemble) Node(path registry.Path) *ports.TreeNode { return e.nodes[path] }

// Depose ends the session of whoever holds the office, who is not told.
func (e *Ensemble) Depose() { e.holder = nil }

// Holder returns the session that holds the office, or nil.
func (e *Ensemble) Holder() *Session {
	if e.holder != nil && e.agenda.Now()-e.holder.lastHeard > SessionLife {
		e.holder = nil
	}
	return e.holder
}

// Session is a [ports.Tree] and a [ports.Election].
type Session struct {
	ensemble *Ensemble
	// Travel, unless nil, lets time pass before a call arrives. It says whether it does, and what error the caller gets.
	Travel func() (arrives bool, err error)
	// Erasing, unless nil, is told of a node just before its data goes.
	Erasing   func(*ports.TreeNode)
	lastHeard time.Duration
}

// Open returns a new session.
func (e *Ensemble) Open() *Session { return &Session{ensemble: e} }

// Close implements [bobbin/ports/porttest.Session].
func (s *Session) Close() {
	if s.ensemble.holder == s {
		s.ensemble.holder = nil
	}
}

// call makes a change if the request arrives, and returns its error unless the answer is lost.
func (s *Session) call(change func() error) error {
	arrives, lost := true, error(nil)
	if s.Travel != nil {
		arrives, lost = s.Travel()
	}
	if !arrives {
		return lost
	}
	s.ensemble.Holder() // which notices a session that has expired before this renews it
	s.lastHeard = s.ensemble.agenda.Now()
	if err := change(); lost == nil {
		return err
	}
	return lost
}

// Account implements [ports.Tree].
func (*Session) Account(context.Context) (registry.Account, error) { return registry.Account{}, nil }

// Read implements [ports.Tree].
func (s *Session) Read(_ context.Context, paths []registry.Path, _ ports.Detail) (nodes []ports.TreeNode, _ error) {
	err := s.call(func() error {
		for _, path := range paths {
			if node := s.ensemble.nodes[path]; node != nil {
				nodes = append(nodes, *node)
			} else {
				nodes = append(nodes, ports.TreeNode{Path: path, Err: fs.ErrNotExist})
			}
		}
		return nil
	})
	return nodes, err
}

func name(path registry.Path) string {
	return string(path[strings.LastIndexByte(string(path), '/')+1:])
}

// Create implements [ports.Tree].
func (s *Session) Create(_ context.Context, path registry.Path, data []byte, acl registry.ACL) error {
	e := s.ensemble
	return s.call(func() error {
		switch parent := e.nodes[path.Parent()]; {
		case e.nodes[path] != nil:
			return fs.ErrExist
		case path == registry.Root:
		case parent == nil:
			return fs.ErrNotExist
		default:
			at, _ := slices.BinarySearch(parent.Children, name(path))
			parent.Children = slices.Insert(slices.Clone(parent.Children), at, name(path)) // readers have the old list
		}
		e.stamp++
		e.nodes[path] = &ports.TreeNode{Path: path, Data: data, ACL: acl, Stamp: e.stamp}
		return nil
	})
}

// change finds a node that has a stamp, or any if that is zero.
func (s *Session) change(path registry.Path, stamp int64, do func(*ports.TreeNode) error) error {
	switch node := s.ensemble.nodes[path]; {
	case node == nil:
		return fs.ErrNotExist
	case stamp != 0 && stamp != node.Stamp:
		return ports.ErrChanged
	default:
		return do(node)
	}
}

func (s *Session) erase(node *ports.TreeNode) {
	if s.Erasing != nil {
		s.Erasing(node)
	}
}

// Write implements [ports.Tree].
func (s *Session) Write(_ context.Context, path registry.Path, data []byte) error {
	return s.write(path, 0, data)
}

// Blank implements [ports.Tree].
func (s *Session) Blank(_ context.Context, node ports.TreeNode) error {
	return s.write(node.Path, node.Stamp, nil)
}

func (s *Session) write(path registry.Path, stamp int64, data []byte) error {
	return s.call(func() error {
		return s.change(path, stamp, func(node *ports.TreeNode) error {
			s.erase(node)
			s.ensemble.stamp++
			node.Data, node.Stamp = data, s.ensemble.stamp
			return nil
		})
	})
}

// SetACL implements [ports.Tree].
func (s *Session) SetACL(_ context.Context, path registry.Path, acl registry.ACL) error {
	return s.call(func() error {
		return s.change(path, 0, func(node *ports.TreeNode) error {
			node.ACL = acl
			return nil
		})
	})
}

// Delete implements [ports.Tree].
func (s *Session) Delete(_ context.Context, nodes []ports.TreeNode) []error {
	errs := make([]error, len(nodes))
	remove := func(node *ports.TreeNode) error {
		if len(node.Children) > 0 {
			return errors.New("it has children")
		}
		s.erase(node)
		parent := s.ensemble.nodes[node.Path.Parent()]
		parent.Children = slices.DeleteFunc(slices.Clone(parent.Children), func(child string) bool { return child == name(node.Path) })
		delete(s.ensemble.nodes, node.Path)
		return nil
	}
	if lost := s.call(func() error {
		for i, node := range nodes {
			errs[i] = s.change(node.Path, node.Stamp, remove)
		}
		return nil
	}); lost != nil {
		return slices.Repeat([]error{lost}, len(nodes))
	}
	return errs
}

// Campaign implements [ports.Election].
func (s *Session) Campaign(context.Context) (elected bool, _ error) {
	err := s.call(func() error {
		if s.ensemble.nodes[registry.System] == nil {
			return fs.ErrNotExist
		}
		if s.ensemble.holder == nil {
			s.ensemble.holder = s
		}
		elected = s.ensemble.holder == s
		return nil
	})
	return elected && err == nil, err
}
