package ipc

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"bobbin/adapters/internal/pb"
)

func TestARequestOfTinyFieldsIsRefusedUndecoded(t *testing.T) {
	method := Handle(func(context.Context, Caller, *pb.StartContainersRequest) (*text, error) { return &text{}, nil })
	within := func(number protowire.Number, message []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), message)
	}
	empties := func(count int) []byte { return bytes.Repeat(within(1, nil), count) }
	for name, request := range map[string][]byte{"flat": empties(maxRequest / 2), "nested": within(1, within(1, empties(maxFields)))} {
		argument := frame(protowire.AppendBytes(nil, request))
		var err error
		allocations := testing.AllocsPerRun(1, func() { _, err = method(t.Context(), Caller{}, argument) })
		if err == nil || !strings.Contains(err.Error(), "limit of 500000 fields") || allocations > 1000 {
			t.Errorf("%s: %v, after %v allocations", name, err, allocations)
		}
	}
	const tokens = 2
	_, err := method(t.Context(), Caller{}, protowire.AppendBytes(nil, within(1, within(1, within(tokens, empties(maxFields))))))
	must(t, err)
}
