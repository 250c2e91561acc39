package recording_test

import (
	"bytes"
	"testing"

	"bobbin/ports/recording"
)

func FuzzReader(f *testing.F) {
	f.Add([]byte(`{"Format":1,"At":"2030-01-01T00:00:00Z","Snapshot":{}}` + "\n" + `{"Event":{"StopRequested":{}},"Effects":["halt"]}` + "\n{"))
	f.Fuzz(func(t *testing.T, text []byte) {
		reader := recording.NewReader(bytes.NewReader(text))
		for entry, err := reader.Next(); err == nil; entry, err = reader.Next() {
			if (entry.Snapshot == nil) == (entry.Event == nil) {
				t.Fatalf("line %d is %+v", reader.Line, entry)
			}
		}
	})
}
