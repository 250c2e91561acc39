package shuffle

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"bobbin/adapters/internal/writable"
)

func FuzzIndex(f *testing.F) {
	f.Add([]byte{15: 4, 23: 8}, int64(8))
	f.Fuzz(func(t *testing.T, records []byte, size int64) {
		size &= 1<<63 - 1
		x, _ := parseIndex(binary.BigEndian.AppendUint64(records[:len(records):len(records)], uint64(crc32.ChecksumIEEE(records))), size)
		for reducer := range x.reducers() {
			if p := x.partition(reducer); p.offset < 0 || p.stored < 0 || uint64(p.offset)+uint64(p.stored) > uint64(size) {
				t.Errorf("%+v was taken to lie within %d bytes", p, size)
			}
		}
	})
}

func FuzzJobTokens(f *testing.F) {
	f.Add([]byte("\x03job\x06secret"), make([]byte, 200))
	f.Fuzz(func(t *testing.T, identifier, password []byte) {
		if got := tokenPassword(identifier); !bytes.Contains(identifier, got) {
			t.Errorf("%q is no part of the token", got)
		}
		token := append(writable.AppendNumber(nil, int64(len(identifier))), identifier...)
		if got := tokenPassword(append(writable.AppendNumber(token, int64(len(password))), password...)); !bytes.Equal(got, password) {
			t.Errorf("got %q", got)
		}
	})
}

func FuzzQuery(f *testing.F) {
	f.Add("job=job_1_0001&reduce=0&map=attempt_1_0001_m_000000_0,b&keepAlive=true", false)
	f.Add("job=job_1_0001&dag=1&reduce=2-5&map=a", true)
	f.Add("job=job_1_0001&dag=1&vertexAction=delete&vertex=02", true)
	f.Fuzz(func(t *testing.T, query string, tez bool) {
		got, err := parse(&http.Request{Method: http.MethodGet, URL: &url.URL{RawQuery: query}, Header: http.Header{"Name": {protocolName}, "Version": {protocolVersion}}}, tez)
		if err == nil && got.deletion == nil && (got.first < 0 || got.last < got.first || len(got.maps) == 0) {
			t.Errorf("got %+v", got)
		}
		for _, attempt := range got.maps {
			if file := got.output(attempt).Path; !strings.HasSuffix(file, "output/"+attempt+"/file.out") {
				t.Errorf("%q leads to %s", attempt, file)
			}
		}
	})
}
