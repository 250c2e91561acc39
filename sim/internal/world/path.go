package world

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"bobbin/domain"
	"bobbin/sim/internal/script"
)

type effectKind struct {
	name    string
	subject domain.Subject
}

type tally struct {
	Count int
	Last  any
}

// count takes every effect to be about the node too.
func (m *memory) count(name string, about domain.Subject, effect any) {
	for _, subject := range slices.Compact([]domain.Subject{{}, about}) {
		kind := effectKind{name, subject}
		m.tallies[kind] = tally{m.tallies[kind].Count + 1, effect}
	}
}

// locate returns what a name stands for, and on which node.
func (w *World) locate(e script.Named) (*node, domain.Subject) {
	switch n := w.nodes[e.Node]; e.Kind {
	case script.KindContainer:
		c := w.containers[e.Name]
		return w.nodes[c.Node], c.Spec.ID.Subject()
	case script.KindApp, script.KindJob:
		return n, w.apps[e.Name].ID.Subject()
	case script.KindUID:
		return n, e.UID.Subject()
	case script.KindDisk:
		return n, e.Disk.Subject()
	case script.KindFile:
		return n, n.memory.newest[e.Name]
	default:
		return n, domain.Subject{}
	}
}

// valueAt reads a key such as launch.last.again, which is a path through what the node has shown of a subject.
func (n *node) valueAt(subject domain.Subject, key string) string {
	first, rest, _ := strings.Cut(key, ".")
	var root any
	switch {
	case first == "record":
		root = n.store.Records[subject]
	case first == "change":
		root = n.memory.changes[subject]
	case first == "reply":
		root = n.memory.replies[subject]
	case first != "inventory":
		root = n.memory.tallies[effectKind{first, subject}]
	case n.process != nil:
		root = n.process.driver.Inspect()
	}
	return follow(reflect.ValueOf(root), rest)
}

func follow(v reflect.Value, path string) string {
	step, rest, _ := strings.Cut(path, ".")
	switch kind := v.Kind(); {
	case !v.IsValid():
		return none
	case kind == reflect.Pointer || kind == reflect.Interface:
		return follow(v.Elem(), path)
	case path == "":
		return fmt.Sprint(v)
	case kind == reflect.Slice && step == "count":
		return strconv.Itoa(v.Len())
	case kind == reflect.Slice:
		place, err := strconv.Atoi(step)
		if err == nil && place >= 1 && place <= v.Len() {
			return follow(v.Index(place-1), rest)
		}
	case kind == reflect.Struct:
		if field := v.FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, step) }); field.IsValid() {
			return follow(field, rest)
		}
	}
	return "nothing at " + step
}
