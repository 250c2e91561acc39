package porttest

import (
	"errors"
	"io/fs"
	"testing"

	"bobbin/domain/registry"
	"bobbin/ports"
)

// Session is one client's use of a tree.
type Session interface {
	ports.Tree
	ports.Election
	Close()
}

// Tree is the contract of [ports.Tree] and [ports.Election]. newTree returns a way to open sessions on a tree that has no root yet.
func Tree(t *testing.T, newTree func(*testing.T) func() Session, wait func(*testing.T) Wait) {
	open := registry.Rules{}.SystemACL()
	run := func(name string, test func(*testing.T, func() Session, func(registry.Path) ports.TreeNode)) {
		t.Run(name, func(t *testing.T) {
			connect := newTree(t)
			s := connect()
			defer s.Close()
			for _, root := range registry.Roots() {
				must(t, s.Create(t.Context(), root, nil, open))
			}
			test(t, connect, func(path registry.Path) ports.TreeNode {
				nodes, err := s.Read(t.Context(), []registry.Path{path}, ports.WithData|ports.WithACL)
				must(t, err)
				return nodes[0]
			})
		})
	}
	run("a node needs its parent, and is made once", func(t *testing.T, connect func() Session, read func(registry.Path) ports.TreeNode) {
		s := connect()
		defer s.Close()
		equal(t, "an orphan is refused", errors.Is(s.Create(t.Context(), "/a/b", nil, open), fs.ErrNotExist), true)
		must(t, s.Create(t.Context(), "/a", []byte("one"), open))
		equal(t, "a twin is refused", errors.Is(s.Create(t.Context(), "/a", []byte("two"), open), fs.ErrExist), true)
		equal(t, "the data", string(read("/a").Data), "one")
		equal(t, "the ACL", read("/a").ACL, open)
		equal(t, "the children", read("/").Children, []string{"a", "services", "system", "users"})
		equal(t, "what is not there", errors.Is(read("/b").Err, fs.ErrNotExist), true)
	})
	run("only what is unchanged and childless is deleted", func(t *testing.T, connect func() Session, read func(registry.Path) ports.TreeNode) {
		s := connect()
		defer s.Close()
		must(t, s.Create(t.Context(), "/a", nil, open))
		before := read("/a")
		must(t, s.Write(t.Context(), "/a", []byte("new")))
		equal(t, "blanking what has changed", s.Blank(t.Context(), before), ports.ErrChanged)
		for _, err := range s.Delete(t.Context(), []ports.TreeNode{before, read("/")}) {
			mustFail(t, "a deletion", err)
		}
		equal(t, "what is left", []any{string(read("/a").Data), len(read("/a").Children), len(read("/").Children)}, []any{"new", 0, 4})
		must(t, s.Blank(t.Context(), read("/a")))
		equal(t, "the bytes after blanking", len(read("/a").Data), 0)
		must(t, s.Delete(t.Context(), []ports.TreeNode{read("/a")})[0])
		equal(t, "a second deletion finds nothing", errors.Is(s.Delete(t.Context(), []ports.TreeNode{before})[0], fs.ErrNotExist), true)
		must(t, s.Create(t.Context(), "/a", nil, open))
		equal(t, "deleting a successor", s.Delete(t.Context(), []ports.TreeNode{before})[0], ports.ErrChanged)
		must(t, s.Delete(t.Context(), []ports.TreeNode{{Path: "/a"}})[0])
	})
	run("the office is held until its holder's session ends", func(t *testing.T, connect func() Session, _ func(registry.Path) ports.TreeNode) {
		first, second := connect(), connect()
		defer second.Close()
		holds := func(s Session) bool {
			elected, err := s.Campaign(t.Context())
			must(t, err)
			return elected
		}
		equal(t, "who holds it", []bool{holds(first), holds(second), holds(first)}, []bool{true, false, true})
		first.Close()
		wait(t)("the second to be elected", func() bool { return holds(second) })
	})
}
