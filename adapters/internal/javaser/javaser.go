// Package javaser reads and writes the streams of Java's object serialization, as plain data. It runs no code of theirs.
package javaser

// Class describes the objects of one class.
type Class struct {
	Name    string
	Version int64
	// Custom means that the class writes more after its fields, as collections do.
	Custom bool
	// Fields are in the stream's order: primitives first, and each kind by name.
	Fields []Field
	Super  *Class
}

// Field has a type in the JVM's notation, such as "J" or "Ljava/lang/String;".
type Field struct{ Name, Type string }

// Object is an instance. A value is nil, an int64 for any primitive's bits, a string, an [Enum], an *Object,
// or a []byte or []any for an array.
type Object struct {
	Class  *Class
	Fields map[string]any
	// More is what a custom class has written: values, and a [Block] for each run of primitives.
	More []any
}

// Block is raw bytes among a custom class's values.
type Block []byte

// Enum is a constant.
type Enum struct{ Class, Name string }

// Get returns a field, or zero if the value is no object or has no such field of that type.
func Get[T any](value any, field string) (found T) {
	if object, _ := value.(*Object); object != nil {
		found, _ = object.Fields[field].(T)
	}
	return found
}

// Items returns the elements of a list, or a map's keys and values in turn.
func Items(collection any) (items []any) {
	if object, _ := collection.(*Object); object != nil {
		for _, value := range object.More {
			if _, raw := value.(Block); !raw {
				items = append(items, value)
			}
		}
	}
	return items
}

const (
	header      = 0xaced0005
	firstHandle = 0x7e0000
)

// The tags that begin each thing in a stream.
const (
	tagNull       = 0x70
	tagReference  = 0x71
	tagClass      = 0x72
	tagObject     = 0x73
	tagString     = 0x74
	tagArray      = 0x75
	tagBlock      = 0x77
	tagEnd        = 0x78
	tagLongBlock  = 0x7a
	tagLongString = 0x7c
	tagEnum       = 0x7e
)

// A class's flags.
const (
	flagCustom       = 0x01
	flagSerializable = 0x02
	flagEnum         = 0x10
)

// widths has the bytes of each primitive type.
var widths = map[byte]int{'B': 1, 'Z': 1, 'C': 2, 'S': 2, 'I': 4, 'F': 4, 'J': 8, 'D': 8}
