package siteconf

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/afero"
)

// property is one <property> element.
type property struct {
	setting
	key      string
	hasValue bool
	final    bool
	siteFile string // the one that holds or includes it
}

// mostIncludes stops files that include each other many times over.
const mostIncludes = 1000

// reader collects the properties of documents, and of those that they include, in order.
type reader struct {
	files afero.Fs
	dir   string

	open       []string // the chain of includes that leads to the current document
	current    property
	properties []property
	includes   int
	remarks    []Remark
}

func (r *reader) readDocument(path string, content []byte) error {
	root, err := parseDocument(path, content)
	if err != nil {
		return err
	}
	r.open = append(r.open, path)
	defer func() { r.open = r.open[:len(r.open)-1] }()
	return r.visit(root)
}

// visit goes by local names at any depth, and passes through other elements, as Hadoop does.
func (r *reader) visit(e *element) error {
	switch e.name {
	case "property":
		return r.visitProperty(e)
	case "include":
		return r.visitInclude(e)
	case "name":
		r.visitName(e)
	case "value":
		if e.text != "" { // an empty element leaves the earlier value in force
			r.current.value, r.current.hasValue, r.current.origin = e.text, true, e.position.String()
		}
	case "final":
		r.current.final = e.text == "true"
		if !r.current.final && strings.EqualFold(trim(e.text), "true") {
			r.remark(e, r.current.key, fmt.Sprintf("<final>%s</final> makes nothing final", e.text), "Write exactly <final>true</final>.")
		}
	default:
		return r.visitChildren(e)
	}
	return nil
}

func (r *reader) visitName(e *element) {
	if e.text == "" {
		return
	}
	if lost := r.current.key; lost != "" && lost != trim(e.text) {
		r.remark(e, "", lost+" is lost, since another <name> follows it in the same <property>", "Give each key a <property> of its own.")
	}
	r.current.key = trim(e.text)
}

func (r *reader) remark(e *element, key, text, remedy string) {
	r.remarks = append(r.remarks, Remark{Key: key, Text: e.position.String() + ": " + text, Remedy: remedy})
}

func (r *reader) visitChildren(parent *element) error {
	for _, child := range parent.children {
		if err := r.visit(child); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) visitProperty(e *element) error {
	r.current = property{key: e.attributes["name"], final: e.attributes["final"] == "true"}
	r.current.value, r.current.hasValue = e.attributes["value"]
	r.current.origin, r.current.siteFile = e.position.String(), filepath.Base(r.open[0])
	if err := r.visitChildren(e); err != nil {
		return err
	}
	if r.current.key != "" {
		r.properties = append(r.properties, r.current)
	} else if trim(e.text) != "" {
		r.remark(e, "", "this <property> has no <name>, so it sets nothing", "Add one; the tags are in lower case.")
	}
	return nil
}

func (r *reader) visitInclude(e *element) error {
	href, found := e.attributes["href"]
	if !found {
		return nil
	}
	path, isLocal := r.locate(href)
	if !isLocal {
		return e.position.errorf("cannot include %q: only local files can be included", href)
	}
	if slices.Contains(r.open, path) {
		return e.position.errorf("%s includes itself", path)
	}
	r.includes++
	if r.includes > mostIncludes {
		return e.position.errorf("there are more than %d includes", mostIncludes)
	}
	content, err := readFile(r.files, path)
	if fallback := e.child("fallback"); fallback != nil && errors.Is(err, fs.ErrNotExist) {
		return r.visitChildren(fallback)
	}
	if err != nil {
		return e.position.errorf("cannot include %q: %w", href, err)
	}
	if err := r.readDocument(path, content); err != nil {
		return fmt.Errorf("%w (included from %s)", err, e.position)
	}
	return nil
}

// locate turns an href into a path. Hadoop looks a relative one up on its class path, so it is
// relative to the configuration directory, wherever the including file lies.
func (r *reader) locate(href string) (path string, isLocal bool) {
	path = href
	if address, err := url.Parse(href); err == nil && address.Scheme != "" {
		if address.Scheme != "file" || (address.Host != "" && address.Host != "localhost") {
			return "", false
		}
		path = address.Path + address.Opaque // only one is set
	}
	if filepath.IsAbs(path) {
		return path, true
	}
	return filepath.Join(r.dir, path), true
}
