package crypt

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"testing"

	"bobbin/adapters/internal/sasl"
	"bobbin/adapters/services/spark/internal/wire"
)

// That these are Spark's ciphers is for scenarios/hadoop/spark to show.

var key = bytes.Repeat([]byte{7}, shortKey)

// saslPair returns what seals as a client does, and the server's layer.
func saslPair(t testing.TB) (Layer, sasl.Layer) {
	secret := []byte("sesame")
	server, client := NewSASL(secret, true), sasl.NewDigestClient(saslService, []sasl.Protection{sasl.Privacy}, "user", saslPassword(secret))
	response, _, _ := client.Step(server.Challenge())
	if _, _, err := server.Step(response); err != nil {
		t.Fatal(err)
	}
	return OverSASL(nil, client.Layer()), server.Layer()
}

func TestNoAlteredOrMissingByteGetsThrough(t *testing.T) {
	plain := []byte(strings.Repeat("0123456789", 7000))
	for name, pair := range map[string]func() (Layer, func(io.Reader) Layer){
		"GCM": func() (Layer, func(io.Reader) Layer) {
			return &gcmLayer{key: key}, func(in io.Reader) Layer { return &gcmLayer{in: in, key: key} }
		},
		"SASL": func() (Layer, func(io.Reader) Layer) {
			client, server := saslPair(t)
			return client, func(in io.Reader) Layer { return OverSASL(in, server) }
		},
	} {
		through := func(change func([]byte) []byte) ([]byte, error) {
			client, server := pair()
			return io.ReadAll(server(bytes.NewReader(change(client.Seal(nil, plain)))))
		}
		if got, err := through(bytes.Clone); err != nil || !bytes.Equal(got, plain) {
			t.Errorf("%s: %d sound bytes come through: %v", name, len(got), err)
		}
		for _, at := range []int{1, 7, 8, 9, 30, 40, segmentSize + 32, len(plain)} {
			for _, change := range []func([]byte) []byte{func(b []byte) []byte { b[at] ^= 1; return b }, func(b []byte) []byte { return b[:at] }} {
				if got, err := through(change); err == nil || !bytes.HasPrefix(plain, got) {
					t.Errorf("%s: with damage at %d, %d bytes come through: %v", name, at, len(got), err)
				}
			}
		}
	}
}

func TestThePasswordHasNettysLines(t *testing.T) {
	line := strings.Repeat("YWFh", 19)
	for size, want := range map[int]string{3: "YWFh", 57: line, 60: line + "\nYWFh"} {
		if got := saslPassword(bytes.Repeat([]byte("a"), size)); got != want {
			t.Errorf("%d bytes have the password %q", size, got)
		}
	}
}

func FuzzKeyShare(f *testing.F) {
	f.Add("app", key, make([]byte, 60))
	f.Fuzz(func(t *testing.T, app string, salt, sealed []byte) {
		if _, _, err := Answer(wire.KeyShare{App: app, Salt: salt, Sealed: sealed}, []byte("sesame")); err == nil {
			t.Error("a share is accepted that was made without the secret")
		}
	})
}

func FuzzAES(f *testing.F) {
	agreement := Agreement{shared: bytes.Repeat(key, 2)}
	plain := []byte("\x00\x00\x00\x00\x00\x00\x00\x09x")
	f.Add((&gcmLayer{key: agreement.shared}).Seal(nil, plain))
	f.Add(newCTRLayer(nil, agreement.shared, key, agreement.derive("outputIv")).Seal(nil, plain))
	f.Fuzz(func(t *testing.T, sent []byte) {
		if layer, _, err := agreement.Begin(bufio.NewReader(bytes.NewReader(sent))); err == nil {
			if got, _ := io.ReadAll(layer); len(got) > len(sent) {
				t.Errorf("%d bytes open to %d", len(sent), len(got))
			}
		}
	})
}

func FuzzSASLPieces(f *testing.F) {
	stranger, _ := saslPair(f)
	f.Add(stranger.Seal(nil, []byte("of another session")))
	f.Fuzz(func(t *testing.T, sent []byte) {
		_, server := saslPair(t)
		if got, _ := io.ReadAll(OverSASL(bytes.NewReader(sent), server)); len(got) > 0 {
			t.Errorf("%q comes through without the key", got)
		}
	})
}
