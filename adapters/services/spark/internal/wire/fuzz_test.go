package wire

import (
	"bytes"
	"testing"
)

func FuzzFrame(f *testing.F) {
	f.Add(appendInt32(appendInt64([]byte{byte(ChunkRequest)}, 1), 2))
	f.Add(appendField([]byte{byte(StreamRequest)}, "1_2"))
	f.Add(appendField(appendInt64([]byte{byte(RPCRequest)}, 1), "body"))
	f.Fuzz(func(t *testing.T, content []byte) {
		frame, err := ParseFrame(content)
		if err != nil {
			return
		}
		for _, answer := range [][]byte{frame.AppendHeader(nil, 0), frame.Success(frame.Body), frame.Failure(&ExceptionError{"no"})} {
			if d := (decoder{rest: answer}); answer != nil && d.int64() != int64(len(answer)) {
				t.Errorf("the answer %x has another length than it says", answer)
			}
		}
	})
}

func FuzzMessage(f *testing.F) {
	for _, kind := range []byte{openBlocks, registerExecutor, removeBlocks, fetchShuffleBlocks, getLocalDirs, fetchMergedChunks, diagnoseCorruption} {
		begin := appendField(appendField([]byte{kind}, "app"), "1")
		f.Add(append(bytes.Clone(begin), make([]byte, 40)...))
		f.Add(appendStrings(begin, []string{"shuffle_1_2_3", "rdd_4_5"}))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		m, err := ParseMessage(body)
		if err == nil && m.Request == nil {
			t.Error("a message has no request")
		}
		if fetch, is := m.Request.(Fetch); err == nil && is && (len(fetch.Blocks) == 0 || len(fetch.Blocks) > len(body)/4) {
			t.Errorf("%d bytes name %d blocks", len(body), len(fetch.Blocks))
		}
	})
}

func FuzzHandshake(f *testing.F) {
	f.Add(KeyShare{App: "app", Salt: []byte("salt"), Sealed: []byte("key")}.Bytes())
	f.Add(appendField(appendField([]byte{saslTag}, "app"), "token"))
	f.Fuzz(func(t *testing.T, body []byte) {
		step, err := ParseHandshake(body)
		if share, is := step.(KeyShare); err == nil && is && !bytes.HasPrefix(body, share.Bytes()) {
			t.Errorf("%x would enter the transcript as %x", body, share.Bytes())
		}
	})
}
