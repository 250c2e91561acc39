package store

import (
	"bytes"
	"encoding/json"
	"testing"

	"bobbin/domain"
	"bobbin/ports/codec"
)

func FuzzRecords(f *testing.F) {
	for _, record := range []domain.Record{domain.ContainerRecord{Spec: &domain.ContainerSpec{User: "alice"}}, domain.AppRecord{}, domain.LeaseRecord{}} {
		payload, err := json.Marshal(codec.Record{Record: record})
		if err != nil {
			f.Fatal(err)
		}
		f.Add(payload)
	}
	f.Add([]byte(`{"Commands":["true"],"Env":{"A":"b"},"Credentials":"SERUUw=="}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		key := []byte("key")
		_, _ = unseal(key, payload)
		_, _ = decodeLaunch(payload)
		record, err := decodeRecord(payload)
		if err != nil {
			return
		}
		if record == nil {
			t.Fatal("got neither a record nor an error")
		}
		first, err := seal(key, codec.Record{Record: record})
		if err != nil {
			t.Fatalf("what was read cannot be stored: %v", err)
		}
		if payload, err = unseal(key, first); err == nil {
			record, err = decodeRecord(payload)
		}
		if second, _ := seal(key, codec.Record{Record: record}); err != nil || !bytes.Equal(first, second) {
			t.Errorf("%q came back as %q, with %v", first, second, err)
		}
	})
}
