package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"bobbin/adapters/fetch/internal/archive"
	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/fetch/internal/tree"
	"bobbin/domain"
)

// limits say what one resource may hold once it is unpacked.
var limits = tree.Limits{Bytes: 128 << 30, Entries: 4_000_000}

var (
	publicModes  = tree.Modes{Dir: 0o755, File: 0o555}
	privateModes = tree.Modes{Dir: 0o700, File: 0o500}
)

// layout says what becomes of a source on the local disk.
type layout struct {
	name   string
	public bool
	modes  tree.Modes
	unpack archive.Unpacker // nil if a file is only copied
	// original, unless nil, receives the archive that is unpacked.
	original *os.Root
	room     *tree.Room
	digest   *digest // or nil
}

func layoutOf(request Request) (layout, error) {
	l := layout{name: request.Source.Name()}
	if l.name == "/" || l.name == "." || l.name == ".." {
		return layout{}, fmt.Errorf("the path %q does not end in a name", request.Source.Path)
	}
	switch request.Visibility {
	case domain.Public:
		l.public, l.modes = true, publicModes
	case domain.Private, domain.Application:
		l.modes = privateModes
	default:
		return layout{}, fmt.Errorf("the visibility %q is unknown", request.Visibility)
	}
	if !keepsJar(request.Source) {
		l.original = request.Original
	}
	var err error
	l.unpack, err = unpackerOf(request.Source)
	return l, err
}

func unpackerOf(s domain.Source) (archive.Unpacker, error) {
	switch s.Type {
	case domain.File:
		return nil, nil
	case domain.Archive:
		return archive.ByName(s.Name()), nil
	case domain.Pattern:
		if keepsJar(s) {
			return archive.JarMatching(s.Name(), s.Pattern)
		}
		return archive.ByName(s.Name()), nil
	default:
		return nil, fmt.Errorf("the resource type %q is unknown", s.Type)
	}
}

func keepsJar(s domain.Source) bool {
	return s.Type == domain.Pattern && strings.EqualFold(path.Ext(s.Name()), ".jar")
}

// admit refuses a node that may not be part of this resource.
func (l layout) admit(node source.Node) error {
	if l.public {
		return source.CheckReadable(node.Info())
	}
	return nil
}

// place writes node into dir, and returns the bytes on disk.
func (l layout) place(dir *os.Root, node source.Node, progress func() error) (int64, error) {
	w := tree.NewWriter(dir, l.modes, limits, progress).Within(l.room)
	var kept int64
	var err error
	switch {
	case l.unpack == nil || node.Info().IsDir():
		err = l.copy(w, l.name, node)
	case l.original != nil:
		kept, err = l.keepAndExtract(w, node)
	case l.digest != nil && l.digest.mayBeKnown():
		err = l.extractUnlessKnown(w, node)
	default:
		err = l.streamAndExtract(w, node)
	}
	return w.Bytes() + kept, cmp.Or(err, w.Close())
}

func (l layout) streamAndExtract(w *tree.Writer, node source.Node) error {
	content := source.NewContent(node, w.Progress)
	err := archive.WithAhead(content, func(downloaded io.Reader) error {
		return l.extract(w, archive.Input{Content: downloaded, Size: node.Info().Size(), From: node.From})
	})
	// A failed download also looks like a damaged archive; report the former.
	return cmp.Or(content.Err(), err)
}

// keepAndExtract unpacks from the kept copy as it grows, and returns that copy's length.
func (l layout) keepAndExtract(w *tree.Writer, node source.Node) (int64, error) {
	keeper := tree.NewWriter(l.original, l.modes, limits, w.Progress).Within(l.room)
	kept, err := keeper.Keep(l.name, source.NewContent(node, w.Progress), node.Info().Size())
	if err != nil {
		return 0, cmp.Or(err, keeper.Close())
	}
	err = l.extract(w, archive.Input{Content: kept, Size: kept.Size(), From: node.From})
	return kept.Size(), cmp.Or(kept.Close(), err, keeper.Close())
}

func (l layout) extract(w *tree.Writer, in archive.Input) error {
	if err := w.Descend(l.name); err != nil {
		return err
	}
	return l.unpack(w, in)
}

func (l layout) copy(w *tree.Writer, name string, node source.Node) error {
	if !node.Info().IsDir() {
		return w.File(tree.Entry{Name: name, Size: node.Info().Size()}, source.NewContent(node, w.Progress))
	}
	if err := w.Dir(tree.Entry{Name: name}); err != nil {
		return err
	}
	children, err := node.List()
	if err != nil {
		return err
	}
	for _, child := range children {
		if child == "" || child == "." || child == ".." || strings.Contains(child, "/") {
			return fmt.Errorf("%q holds %q, which cannot be the name of a file", name, child)
		}
		if err := l.copyChild(w, path.Join(name, child), node); err != nil {
			return err
		}
	}
	return nil
}

func (l layout) copyChild(w *tree.Writer, name string, parent source.Node) error {
	node, err := parent.Child(path.Base(name))
	if errors.Is(err, source.ErrDangling) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%q: %w", name, err)
	}
	defer node.Close()
	if err := l.admit(node); err != nil {
		return fmt.Errorf("%q: %w", name, err)
	}
	return l.copy(w, name, node)
}
