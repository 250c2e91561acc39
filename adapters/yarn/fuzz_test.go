package yarn

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
	"bobbin/domain"
)

func FuzzLaunches(f *testing.F) {
	seed, err := proto.Marshal(&pb.ContainerLaunchContext{Tokens: []byte("HDTS\x00\x00\x01\x01k\x01v"), LocalResources: []*pb.StringLocalResourceMap{
		{Key: new("link"), Value: &pb.LocalResource{Resource: &pb.URL{Scheme: new("hdfs"), Host: new("::1"), File: new("/a/../b")}}},
	}})
	if err != nil {
		f.Fatal(err)
	}
	f.Add([]byte{}, seed)
	f.Fuzz(func(t *testing.T, claims, context []byte) {
		token, launch := &pb.ContainerTokenIdentifier{}, &pb.ContainerLaunchContext{}
		if proto.Unmarshal(claims, token) != nil || proto.Unmarshal(context, launch) != nil {
			return
		}
		spec := decodeSpec(token, launch)
		secrets, err := decodeLaunch(launch)
		if err != nil {
			return
		}
		byLink := func(a, b domain.ResourceRequest) int { return strings.Compare(a.Link, b.Link) }
		if !slices.IsSortedFunc(spec.Resources, byLink) || len(spec.Services) != len(secrets.Services) {
			t.Errorf("got %+v, with data for %d services", spec, len(secrets.Services))
		}
	})
}

func FuzzKeyFiles(f *testing.F) {
	f.Add([]byte("\x01" + `{"NodeTokens":{"Current":{"ID":1,"Secret":"AA=="}},"LastStarts":[{"App":1,"Key":null}]}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		stored, err := unsealKeys(append(binary.BigEndian.AppendUint32(nil, crc32.Checksum(content, castagnoli)), content...))
		if err != nil {
			return
		}
		keys := keyringAfter(t)
		keys.restore(stored)
		again, _ := keys.snapshot()
		sealed, err := again.seal()
		must(t, err)
		_, err = unsealKeys(sealed)
		must(t, err)
	})
}
