// Package codec gives the domain's sealed interfaces a JSON form that names the
// type, as in {"AppRecord": {...}}. Stores and recordings share it.
package codec

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"bobbin/domain"
	"bobbin/ports"
)

// Record is a [domain.Record] that can be marshalled and unmarshalled.
type Record struct{ domain.Record }

var records = []domain.Record{
	domain.NodeRecord{}, domain.AppRecord{}, domain.ContainerRecord{}, domain.RetiredRecord{}, domain.LeaseRecord{},
	domain.ResourceRecord{}, domain.EntryRecord{},
}

// MarshalJSON implements [json.Marshaler].
func (r Record) MarshalJSON() ([]byte, error) { return marshal(r.Record) }

// UnmarshalJSON implements [json.Unmarshaler].
func (r *Record) UnmarshalJSON(data []byte) (err error) {
	r.Record, err = unmarshal(data, records)
	if container, ok := r.Record.(domain.ContainerRecord); ok && container.Spec == nil {
		return errors.New("a container's record has no spec")
	}
	return err
}

// Event is a [domain.Event] that can be marshalled and unmarshalled.
type Event struct{ domain.Event }

var events = []domain.Event{
	domain.StopRequested{}, domain.StartCalled{}, domain.StopCalled{}, domain.StatusCalled{}, domain.SignalCalled{},
	domain.UpdateCalled{}, domain.ReviseCalled{}, domain.EnrolCalled{}, domain.TimerFired{}, domain.StoreStalled{},
}

// started stands in for [domain.Started], which has interfaces within it.
type started struct {
	Records []Record
	Survey  domain.Survey
}

// done stands in for [domain.Done], whose result has the type that its call's route names.
type done struct {
	domain.Done
	Result json.RawMessage
}

func (d *done) event() (domain.Done, error) {
	route := ports.RouteOf(d.Op)
	if route == nil {
		return d.Done, fmt.Errorf("unknown call %.40q", d.Op)
	}
	if route.Result == nil || d.Result == nil {
		return d.Done, nil
	}
	result := reflect.New(reflect.TypeOf(route.Result))
	err := json.Unmarshal(d.Result, result.Interface())
	d.Done.Result = result.Elem().Interface()
	return d.Done, err
}

// MarshalJSON implements [json.Marshaler].
func (e Event) MarshalJSON() ([]byte, error) {
	event, ok := e.Event.(domain.Started)
	if !ok {
		return marshal(e.Event)
	}
	form := started{Survey: event.Survey}
	for _, record := range event.Records {
		form.Records = append(form.Records, Record{record})
	}
	return json.Marshal(map[string]started{"Started": form})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (e *Event) UnmarshalJSON(data []byte) (err error) {
	var form struct {
		Started *started
		Done    *done
	}
	if err := json.Unmarshal(data, &form); err != nil {
		return err
	}
	if form.Done != nil {
		e.Event, err = form.Done.event()
		return err
	}
	if form.Started == nil {
		e.Event, err = unmarshal(data, events)
		return err
	}
	event := domain.Started{Survey: form.Started.Survey}
	for _, record := range form.Started.Records {
		event.Records = append(event.Records, record.Record)
	}
	e.Event = event
	return nil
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
