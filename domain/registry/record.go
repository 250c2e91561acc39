package registry

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"
)

// MaxRecordBytes is well under ZooKeeper's limit, past which it drops the connection.
const MaxRecordBytes = 512 << 10

const recordType = "JSONServiceRecord"

// ErrNoRecord reports a node that holds no service record, as a directory does.
var ErrNoRecord = errors.New("it holds no service record")

// Record describes a service. It is readable by all, so it must hold no secret.
type Record struct {
	Description        string
	External, Internal []Endpoint
	// Attributes has all other fields, such as yarn:id.
	Attributes map[string]string

	// literal marks the attributes that came as other JSON than a string, and go back so unless they change.
	literal map[string]string
}

// Endpoint is one way to reach a service.
type Endpoint struct {
	API          string              `json:"api"`
	AddressType  string              `json:"addressType"`
	ProtocolType string              `json:"protocolType"`
	Addresses    []map[string]string `json:"addresses"`
}

var ownFields = []string{"type", "description", "external", "internal"}

// ParseRecord reads a node's data.
func ParseRecord(data []byte) (Record, error) {
	switch {
	case len(data) > MaxRecordBytes:
		return Record{}, fmt.Errorf("it has %d bytes, and a record may have %d", len(data), MaxRecordBytes)
	case !bytes.Contains(data, []byte(recordType)):
		return Record{}, ErrNoRecord
	case !utf8.Valid(data):
		return Record{}, errors.New("it is not UTF-8")
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return Record{}, fmt.Errorf("it is not a JSON object: %w", err)
	}
	r, kind := Record{Attributes: map[string]string{}, literal: map[string]string{}}, ""
	var err error
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		switch value := fields[name]; name {
		case "type":
			kind, err = unquote(value)
		case "description":
			r.Description, err = unquote(value)
		case "external":
			r.External, err = parseEndpoints(value)
		case "internal":
			r.Internal, err = parseEndpoints(value)
		default:
			r.Attributes[name] = scalar(value)
			if value[0] != '"' {
				r.literal[name] = r.Attributes[name]
			}
		}
		if err != nil {
			return Record{}, fmt.Errorf("its field %q is wrong: %w", name, err)
		}
	}
	if kind != recordType {
		return Record{}, fmt.Errorf("its type is %.40q, not %s", kind, recordType)
	}
	return r, nil
}

// scalar returns a string's value, and any other JSON as it stands.
func scalar(value json.RawMessage) string {
	if value[0] != '"' {
		return string(value)
	}
	text, _ := unquote(value) // the whole record has been parsed once
	return text
}

// unquote reads valid JSON that must be a string or null.
func unquote(value json.RawMessage) (string, error) {
	var text string
	err := json.Unmarshal(value, &text)
	return text, err
}

func parseEndpoints(list json.RawMessage) (endpoints []Endpoint, _ error) {
	var forms []struct {
		API, AddressType, ProtocolType *string
		Addresses                      []map[string]json.RawMessage // Java takes a number for a port too
	}
	if json.Unmarshal(list, &forms) != nil {
		return nil, errors.New("it must be a list of endpoints")
	}
	for _, form := range forms {
		if form.API == nil || form.AddressType == nil || form.ProtocolType == nil || form.Addresses == nil {
			return nil, errors.New("an endpoint needs api, addressType, protocolType and addresses")
		}
		endpoint := Endpoint{API: *form.API, AddressType: *form.AddressType, ProtocolType: *form.ProtocolType}
		for _, fields := range form.Addresses {
			if fields == nil {
				return nil, errors.New("an address is null")
			}
			address := map[string]string{}
			for name, value := range fields {
				address[name] = scalar(value)
			}
			endpoint.Addresses = append(endpoint.Addresses, address)
		}
		endpoints = append(endpoints, endpoint)
	}
	return endpoints, nil
}

// MarshalJSON writes what Java's client reads.
func (r Record) MarshalJSON() ([]byte, error) {
	fields := map[string]any{"type": recordType, "external": withLists(r.External), "internal": withLists(r.Internal)}
	if r.Description != "" {
		fields["description"] = r.Description
	}
	for _, name := range slices.Sorted(maps.Keys(r.Attributes)) {
		switch literal, was := r.literal[name]; {
		case slices.Contains(ownFields, name):
			return nil, fmt.Errorf("%q cannot be the name of an attribute", name)
		case was && literal == r.Attributes[name]:
			fields[name] = json.RawMessage(literal)
		default:
			fields[name] = r.Attributes[name]
		}
	}
	return json.Marshal(fields)
}

// withLists leaves no list null.
func withLists(endpoints []Endpoint) []Endpoint {
	all := append([]Endpoint{}, endpoints...)
	for i := range all {
		all[i].Addresses = append([]map[string]string{}, all[i].Addresses...)
	}
	return all
}

// Encode returns a record as a node's data, if it is fit to be bound.
func (r Record) Encode() ([]byte, error) {
	data, err := r.MarshalJSON()
	if err == nil {
		_, unreadable := ParseRecord(data)
		_, unclear := r.Tie()
		err = cmp.Or(unreadable, unclear)
	}
	if err != nil {
		return nil, fmt.Errorf("the record is not valid: %w", err)
	}
	return data, nil
}
