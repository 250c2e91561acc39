package world

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"bobbin/domain"
)

// valueAt reads a key such as launch.last.again, which is a path through what the node has shown of a subject.
func (n *node) valueAt(subject domain.Subject, key string) string {
	first, rest, _ := strings.Cut(key, ".")
	var root any
	switch {
	case first == "record":
		root = n.store.Records[subject]
	case first == "reply":
		root = n.memory.replies[subject]
	case first != "inventory":
		root = n.memory.callsAbout(subject, domain.Op(first))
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
		place, err := strconv.Atoi(strings.Replace(step, "last", strconv.Itoa(v.Len()), 1))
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
