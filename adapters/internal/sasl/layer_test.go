package sasl

import (
	"bytes"
	"errors"
	"testing"
)

func wrap(t *testing.T, layer Layer, message []byte) []byte {
	t.Helper()
	wrapped, err := layer.Wrap(message)
	if err != nil {
		t.Fatal(err)
	}
	return wrapped
}

func eachLayer(t *testing.T, test func(*testing.T, Protection)) {
	for _, level := range []Protection{Integrity, Privacy} {
		t.Run(string(level), func(t *testing.T) { test(t, level) })
	}
}

func TestLayersCarryEveryLengthBothWays(t *testing.T) {
	eachLayer(t, func(t *testing.T, level Protection) {
		client, server := layers(t, level)
		for _, length := range []int{0, 1, 5, 6, 7, 8, 13, 14, 15, 1000, client.MaxMessage()} {
			message := bytes.Repeat([]byte{'m'}, length)
			for from, to := range map[Layer]Layer{client: server, server: client} {
				wrapped := wrap(t, from, message)
				if len(wrapped) > defaultMaxBuf {
					t.Errorf("%d bytes wrap to %d, more than the peer accepts", length, len(wrapped))
				}
				if readable := bytes.Contains(wrapped, message); length >= 8 && readable != (level == Integrity) {
					t.Errorf("%d bytes: readable on the wire = %v", length, readable)
				}
				if got, err := to.Unwrap(wrapped); err != nil || !bytes.Equal(got, message) {
					t.Fatalf("%d bytes came back as %d, %v", length, len(got), err)
				}
			}
		}
	})
}

func TestLayersNoticeEveryAlteredOrMissingByte(t *testing.T) {
	eachLayer(t, func(t *testing.T, level Protection) {
		message := []byte("start a container")
		sample, _ := layers(t, level)
		for i := range wrap(t, sample, message) {
			for name, damage := range map[string]func([]byte) []byte{
				"altered": func(b []byte) []byte { b[i] ^= 0x81; return b },
				"cut":     func(b []byte) []byte { return b[:i] },
			} {
				client, server := layers(t, level)
				if _, err := server.Unwrap(damage(wrap(t, client, message))); !errors.Is(err, errDamaged) {
					t.Errorf("%s at byte %d: %v", name, i, err)
				}
			}
		}
	})
}

func TestLayersNoticeReplayLossAndReflection(t *testing.T) {
	eachLayer(t, func(t *testing.T, level Protection) {
		client, server := layers(t, level)
		first := wrap(t, client, []byte("first"))
		if _, err := server.Unwrap(first); err != nil {
			t.Fatal(err)
		}
		if _, err := server.Unwrap(first); err == nil {
			t.Error("a replayed message was accepted")
		}
		if _, err := client.Unwrap(first); err == nil {
			t.Error("a reflected message was accepted")
		}

		client, server = layers(t, level)
		wrap(t, client, []byte("lost"))
		if _, err := server.Unwrap(wrap(t, client, []byte("second"))); err == nil {
			t.Error("a message was accepted after a gap")
		}
	})
}

// The signature guards all that lies behind it, so a wrapped message is also spoilt a little.
func FuzzUnwrap(f *testing.F) {
	f.Add([]byte("start a container"), []byte{0, 1}, true)
	f.Add(make([]byte, 22), []byte{}, false)
	f.Fuzz(func(t *testing.T, message, damage []byte, private bool) {
		level := map[bool]Protection{false: Integrity, true: Privacy}[private]
		if _, server := layers(t, level); !isRefused(server, message) {
			t.Error("bytes that nobody signed were taken")
		}
		client, server := layers(t, level)
		wrapped := wrap(t, client, message)
		sound := bytes.Clone(wrapped)
		for i, b := range damage {
			wrapped[i%len(wrapped)] ^= b
		}
		if refused := isRefused(server, wrapped); refused == bytes.Equal(wrapped, sound) {
			t.Errorf("refused = %v", refused)
		}
	})
}

func isRefused(layer Layer, wrapped []byte) bool {
	_, err := layer.Unwrap(wrapped)
	return errors.Is(err, errDamaged)
}
