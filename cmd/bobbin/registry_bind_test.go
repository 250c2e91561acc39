package main

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func TestARecordIsReadHoweverItWasSaved(t *testing.T) {
	for _, form := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		saved, _ := form.NewEncoder().String("{\r\n\"type\": \"JSONServiceRecord\", \"description\": \"café\"}\r\n")
		if record, err := readRecord("-", strings.NewReader(saved)); err != nil || record.Description != "café" {
			t.Errorf("%v: got %+v, with %v", form, record, err)
		}
	}
}
