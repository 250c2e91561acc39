package dfs

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/sasl"
)

func ack(packet int64, replies ...pb.Status) *pb.PipelineAck {
	return &pb.PipelineAck{Seqno: &packet, Reply: replies}
}

// writeThrough sends one packet and the last to two DataNodes, and returns the one to blame for a failure.
func writeThrough(acks []byte) (string, error) {
	p := &pipeline{stream: newStream(bytes.NewReader(acks), io.Discard), block: sampleLocated(0, dataNode("a"), dataNode("b"))}
	err := p.write([]byte("data"))
	if err == nil {
		err = p.finish()
	}
	return idOf(p.nodeAtFault()), err
}

func TestABlockIsWrittenOnlyWhenEveryDataNodeSaysSo(t *testing.T) {
	const good, bad = pb.Status_SUCCESS, pb.Status_ERROR
	if _, err := writeThrough(encoded(t, ack(0, good, good), ack(1, good, good))); err != nil {
		t.Error(err)
	}
	for want, acks := range map[string][]byte{
		"a: the connection broke":           encoded(t, ack(0, good, good)),
		"b: it has failed with ERROR":       encoded(t, ack(0, good, good), ack(1, good, bad)),
		"a: it has failed with OOB_RESTART": encoded(t, ack(-2, pb.Status_OOB_RESTART)),
		"a: 1 DataNodes have acknowledged":  encoded(t, ack(0, good), ack(1, good)),
		"a: 2 DataNodes have acknowledged":  encoded(t, ack(1, good, good), ack(1, good, good)),
	} {
		if culprit, err := writeThrough(acks); err == nil || !strings.HasPrefix(culprit+": "+err.Error(), want) {
			t.Errorf("got %s: %v, want %q", culprit, err, want)
		}
	}
}

func FuzzAcknowledgements(f *testing.F) {
	f.Add(encoded(f, ack(0, pb.Status_SUCCESS, pb.Status_SUCCESS), ack(1, pb.Status_SUCCESS, pb.Status_ERROR)))
	f.Fuzz(func(t *testing.T, acks []byte) {
		if _, err := writeThrough(acks); err == nil && len(acks) < len(encoded(t, ack(0), ack(1))) {
			t.Error("a block counts as written without its acknowledgements")
		}
	})
}

// FuzzHandshake is a DataNode that does not know the password.
func FuzzHandshake(f *testing.F) {
	says := func(payload string) *pb.DataTransferEncryptorMessage {
		return &pb.DataTransferEncryptorMessage{Status: pb.DataTransferEncryptorMessage_SUCCESS.Enum(), Payload: []byte(payload)}
	}
	f.Add(encoded(f, says(`realm="0",nonce="n",qop="auth-conf",cipher="3des,rc4",charset=utf-8,algorithm=md5-sess`), says("rspauth=00")))
	f.Fuzz(func(t *testing.T, answers []byte) {
		if _, err := newStream(bytes.NewReader(answers), io.Discard).shakeHands([]sasl.Protection{sasl.Privacy}, account{"name", "password"}); err == nil {
			t.Error("the handshake has succeeded")
		}
	})
}
