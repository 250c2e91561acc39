// Package blocks finds, opens, checks and removes the files that Spark's executors leave in their directories.
package blocks

import (
	"fmt"
	"path"
	"unique"

	"bobbin/adapters/services/spark/internal/wire"
	"bobbin/domain"
	"bobbin/ports"
)

// Layout is where an executor keeps its files. It is stored as JSON.
type Layout struct {
	Dirs    []Dir
	Subdirs int32
}

// Dir lies directly in the application's directory on one disk.
type Dir struct {
	// Disk is one of the node's local directories, as its settings spell it.
	Disk string
	// Path is as the executor spells it, and so as its neighbours can open it. Only the last name is used here.
	Path string
}

// Paths returns the directories as they were registered.
func (l Layout) Paths() []string {
	paths := make([]string, len(l.Dirs))
	for i, dir := range l.Dirs {
		paths[i] = dir.Path
	}
	return paths
}

// Executor is one that has registered.
type Executor struct {
	Layout
	app    domain.AppID
	tenant domain.Tenant
	// identity differs when a later attempt's executor has the same id.
	identity unique.Handle[string]
}

// NewExecutor needs a layout with a directory and a subdirectory.
func NewExecutor(app domain.AppID, tenant domain.Tenant, layout Layout) *Executor {
	return &Executor{Layout: layout, app: app, tenant: tenant, identity: unique.Make(fmt.Sprintf("%v %v %#v", app, tenant, layout))}
}

// Size is roughly the memory that it takes.
func (e *Executor) Size() int { return 2 * len(e.identity.Value()) }

// place spreads names as Spark does, by Java's hash of a string.
func (e *Executor) place(name string) (_ Dir, subdir string) {
	var signed int32
	for _, c := range name { // which is ASCII
		signed = 31*signed + c
	}
	hash := int(max(signed, -signed, 0))
	return e.Dirs[hash%len(e.Dirs)], fmt.Sprintf("%02x", hash/len(e.Dirs)%int(e.Subdirs))
}

func (e *Executor) file(name string) ports.AppFile {
	dir, subdir := e.place(name)
	return ports.AppFile{App: e.app, Tenant: e.tenant, Disk: dir.Disk, Path: path.Base(dir.Path) + "/" + subdir + "/" + name}
}

// unreadable fails a fetch, unless it is the node that lacks something: then the connection closes, and the client tries again.
func (e *Executor) unreadable(name string, cause error) error {
	if isPassing(cause) {
		return cause
	}
	dir, subdir := e.place(name)
	return wire.Runtime.Errorf("Failed to open file: %s\nCaused by: %v", path.Join(dir.Path, subdir, name), cause)
}

func outputName(b wire.Block, extension string) string {
	return fmt.Sprintf("shuffle_%d_%d_0.%s", b.Shuffle, b.Map, extension)
}
