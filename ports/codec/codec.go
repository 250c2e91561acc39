// Package codec gives the domain's sealed interfaces a JSON form that names the
// type, as in {"AppRecord": {...}}. Stores and recordings share it.
package codec

import (
	"encoding/json"
	"fmt"
	"reflect"

	"bobbin/domain"
)

// Record is a [domain.Record] that can be marshalled and unmarshalled.
type Record struct{ domain.Record }

var records = []domain.Record{
	domain.NodeRecord{}, domain.AppRecord{}, domain.ContainerRecord{}, domain.RetiredRecord{}, domain.LeaseRecord{},
	domain.ResourceRecord{},
}

// MarshalJSON implements [json.Marshaler].
func (r Record) MarshalJSON() ([]byte, error) { return marshal(r.Record) }

// UnmarshalJSON implements [json.Unmarshaler].
func (r *Record) UnmarshalJSON(data []byte) (err error) {
	r.Record, err = unmarshal(data, records)
	return err
}

func marshal(value any) ([]byte, error) {
	return json.Marshal(map[string]any{reflect.TypeOf(value).Name(): value})
}

// unmarshal returns a value of the same type as one of the examples.
func unmarshal[T any](data []byte, examples []T) (value T, err error) {
	var byName map[string]json.RawMessage
	if err := json.Unmarshal(data, &byName); err != nil {
		return value, err
	}
	for _, example := range examples {
		if kind := reflect.TypeOf(example); byName[kind.Name()] != nil {
			decoded := reflect.New(kind)
			err := json.Unmarshal(byName[kind.Name()], decoded.Interface())
			return decoded.Elem().Interface().(T), err
		}
	}
	return value, fmt.Errorf("unknown type in %.40s", data)
}
