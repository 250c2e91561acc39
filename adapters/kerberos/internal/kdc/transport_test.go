package kdc

import (
	"encoding/binary"
	"io"
	"net"
	"strings"
	"testing"
)

func TestAnAnswerThatIsTooLongOrCutShortIsAnError(t *testing.T) {
	for length, cause := range map[uint32]string{maxReply + 1: "does not speak Kerberos", maxReply: "EOF"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		go func() {
			defer listener.Close()
			if conn, err := listener.Accept(); err == nil {
				defer conn.Close()
				_, _ = io.ReadFull(conn, make([]byte, 4))
				_ = binary.Write(conn, binary.BigEndian, length)
			}
		}()
		if _, err := (endpoint{"tcp", listener.Addr().String()}).exchange(t.Context(), nil); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%d bytes: %v", length, err)
		}
	}
}
