package javaser

import (
	"encoding/binary"
	"math"
)

var (
	arrayList = &Class{Name: "java.util.ArrayList", Version: 8683452581122892189, Custom: true, Fields: []Field{{"size", "I"}}}
	hashMap   = &Class{Name: "java.util.HashMap", Version: 362498820763181265, Custom: true, Fields: []Field{{"loadFactor", "F"}, {"threshold", "I"}}}
	anyEnum   = &Class{Name: "java.lang.Enum"}
)

// List returns an ArrayList.
func List(items ...any) *Object {
	capacity := binary.BigEndian.AppendUint32(nil, uint32(len(items)))
	return &Object{Class: arrayList, Fields: map[string]any{"size": int64(len(items))}, More: append([]any{Block(capacity)}, items...)}
}

// Map returns a HashMap of keys and values in turn.
func Map(pairs ...any) *Object {
	const buckets, load = 16, 0.75 // the reader makes room for itself
	counts := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, buckets), uint32(len(pairs)/2))
	fields := map[string]any{"loadFactor": int64(math.Float32bits(load)), "threshold": int64(buckets * load)}
	return &Object{Class: hashMap, Fields: fields, More: append([]any{Block(counts)}, pairs...)}
}

// Marshal returns a stream of one object. Its classes have no superclass, and its values no array.
func Marshal(object *Object) []byte {
	w := writer{out: binary.BigEndian.AppendUint32(nil, header), classes: map[string]uint32{}}
	w.value(object)
	return w.out
}

type writer struct {
	out     []byte
	handles uint32
	classes map[string]uint32
}

func (w *writer) number(n int64, width int) {
	w.out = append(w.out, binary.BigEndian.AppendUint64(nil, uint64(n))[8-width:]...)
}

func (w *writer) value(value any) {
	switch v := value.(type) {
	case string:
		w.handles++
		w.out = AppendUTF(append(w.out, tagString), v)
	case Block:
		w.out = append(append(w.out, tagBlock, byte(len(v))), v...)
	case Enum:
		w.out = append(w.out, tagEnum)
		w.class(&Class{Name: v.Class, Super: anyEnum}, flagEnum)
		w.handles++
		w.value(v.Name)
	case *Object:
		w.object(v)
	default:
		w.out = append(w.out, tagNull)
	}
}

func (w *writer) object(o *Object) {
	w.out = append(w.out, tagObject)
	w.class(o.Class, 0)
	w.handles++
	for _, field := range o.Class.Fields {
		if width, primitive := widths[field.Type[0]]; primitive {
			w.number(Get[int64](o, field.Name), width)
		} else {
			w.value(o.Fields[field.Name])
		}
	}
	if o.Class.Custom {
		for _, value := range o.More {
			w.value(value)
		}
		w.out = append(w.out, tagEnd)
	}
}

func (w *writer) class(c *Class, flags byte) {
	if c == nil {
		w.out = append(w.out, tagNull)
		return
	}
	if handle, written := w.classes[c.Name]; written {
		w.out = binary.BigEndian.AppendUint32(append(w.out, tagReference), firstHandle+handle)
		return
	}
	w.classes[c.Name] = w.handles
	w.handles++
	w.out = AppendUTF(append(w.out, tagClass), c.Name)
	w.number(c.Version, 8)
	if c.Custom {
		flags |= flagCustom
	}
	w.out = append(w.out, flags|flagSerializable)
	w.number(int64(len(c.Fields)), 2)
	for _, field := range c.Fields {
		w.out = AppendUTF(append(w.out, field.Type[0]), field.Name)
		if len(field.Type) > 1 {
			w.value(field.Type)
		}
	}
	w.out = append(w.out, tagEnd)
	w.class(c.Super, flags&flagEnum)
}
