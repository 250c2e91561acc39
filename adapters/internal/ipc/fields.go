package ipc

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// maxFields bounds what a request decodes to, since two bytes can stand for a struct of a hundred.
// A start with 10,000 resources has a quarter as many.
const maxFields = 500_000

// checkFields refuses a frame whose next message has too many fields, before any is decoded.
func (f *frame) checkFields(kind protoreflect.MessageDescriptor) error {
	encoded, _ := protowire.ConsumeBytes(*f)
	if len(encoded) > maxFields && countFields(encoded, kind) > maxFields {
		return fmt.Errorf("a %s exceeds the limit of %d fields", kind.Name(), maxFields)
	}
	return nil
}

// countFields stops past the limit, and at damage, which the decoder names.
func countFields(message []byte, kind protoreflect.MessageDescriptor) (count int) {
	for len(message) > 0 && count <= maxFields {
		number, wireType, size := protowire.ConsumeField(message)
		if size < 0 {
			break
		}
		count++
		if field := kind.Fields().ByNumber(number); field != nil && wireType == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(message)
			value, _ := protowire.ConsumeBytes(message[tagSize:])
			switch field.Kind() {
			case protoreflect.MessageKind:
				count += countFields(value, field.Message())
			case protoreflect.StringKind, protoreflect.BytesKind:
			default: // packed numbers, of at least a byte each
				count += len(value)
			}
		}
		message = message[size:]
	}
	return count
}
