package javaser

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	deepest = 32
	// mostValues bounds the memory of a result, in which a byte of the stream can take tens.
	mostValues = 2_000_000
)

// Unmarshal reads a stream's first value, and returns the bytes after it. The value may refer to itself.
func Unmarshal(stream []byte) (value any, rest []byte, _ error) {
	r := reader{rest: stream}
	if uint32(r.number(4)) != header {
		r.fail(errors.New("it does not begin as one"))
	}
	value = r.value()
	if r.err != nil {
		return nil, nil, fmt.Errorf("read a Java object: %w", r.err)
	}
	return value, r.rest, nil
}

// reader returns zeros after its first error.
type reader struct {
	rest          []byte
	handles       []any
	depth, values int
	err           error
}

func (r *reader) fail(err error) { r.err, r.rest = cmp.Or(r.err, err), nil }

func (r *reader) take(n int64) (taken []byte) {
	if n < 0 || n > int64(len(r.rest)) {
		r.fail(io.ErrUnexpectedEOF)
		return nil
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

// number has no sign unless it has eight bytes.
func (r *reader) number(width int) (n int64) {
	for _, b := range r.take(int64(width)) {
		n = n<<8 | int64(b)
	}
	return n
}

func (r *reader) text(lengthWidth int) string { return DecodeUTF(r.take(r.number(lengthWidth))) }

func (r *reader) keep(value any) any {
	r.handles = append(r.handles, value)
	return value
}

func (r *reader) count() {
	if r.values++; r.values > mostValues || r.depth > deepest {
		r.fail(fmt.Errorf("it has over %d values, or is nested over %d deep", mostValues, deepest))
	}
}

func (r *reader) value() any {
	r.depth++
	defer func() { r.depth-- }()
	r.count()
	switch tag := r.number(1); tag {
	case tagNull:
	case tagReference:
		if at := r.number(4) - firstHandle; at >= 0 && at < int64(len(r.handles)) {
			return r.handles[at]
		}
		r.fail(errors.New("it refers to nothing"))
	case tagString:
		return r.keep(r.text(2))
	case tagLongString:
		return r.keep(r.text(8))
	case tagBlock:
		return Block(r.take(r.number(1)))
	case tagLongBlock:
		return Block(r.take(r.number(4)))
	case tagClass:
		return r.newClass()
	case tagObject:
		return r.object(r.class())
	case tagArray:
		return r.array(r.class())
	case tagEnum:
		return r.enum(r.class())
	default:
		r.fail(fmt.Errorf("it has the tag %#x", tag))
	}
	return nil
}

func (r *reader) class() *Class {
	class, is := r.value().(*Class)
	if !is {
		r.fail(errors.New("a value has no class"))
		return &Class{}
	}
	return class
}

func (r *reader) newClass() *Class {
	c := &Class{Name: r.text(2), Version: r.number(8), Custom: r.number(1)&flagCustom != 0}
	r.keep(c)
	for left := r.number(2); left > 0 && r.err == nil; left-- {
		field := Field{Type: string(rune(r.number(1))), Name: r.text(2)}
		if _, primitive := widths[field.Type[0]]; !primitive {
			r.value() // the type's whole name
		}
		r.count()
		c.Fields = append(c.Fields, field)
	}
	r.untilEnd()
	c.Super, _ = r.value().(*Class)
	return c
}

func (r *reader) untilEnd() (values []any) {
	for len(r.rest) > 0 && r.rest[0] != tagEnd {
		values = append(values, r.value())
	}
	r.take(1)
	return values
}

func (r *reader) typed(kind byte) any {
	if width, primitive := widths[kind]; primitive {
		r.count()
		return r.number(width)
	}
	return r.value()
}

func (r *reader) object(class *Class) *Object {
	o := &Object{Class: class, Fields: map[string]any{}}
	r.keep(o)
	var lineage []*Class
	for c := class; c != nil && len(lineage) < deepest; c = c.Super {
		lineage = append(lineage, c)
	}
	for _, c := range slices.Backward(lineage) {
		for i := 0; i < len(c.Fields) && r.err == nil; i++ {
			o.Fields[c.Fields[i].Name] = r.typed(c.Fields[i].Type[0])
		}
		if c.Custom {
			o.More = append(o.More, r.untilEnd()...)
		}
	}
	return o
}

func (r *reader) array(class *Class) any {
	at, length := len(r.handles), r.number(4)
	if class.Name == "[B" {
		return r.keep(r.take(length))
	}
	r.keep(nil)
	var items []any
	for kind := (class.Name + "  ")[1]; length > 0 && r.err == nil; length-- {
		items = append(items, r.typed(kind))
	}
	r.handles[at] = items
	return items
}

func (r *reader) enum(class *Class) Enum {
	at := len(r.handles)
	r.keep(nil)
	name, _ := r.value().(string)
	r.handles[at] = Enum{Class: class.Name, Name: name}
	return Enum{Class: class.Name, Name: name}
}
