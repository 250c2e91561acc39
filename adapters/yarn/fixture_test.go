package yarn

import (
	"crypto/hmac"
	"crypto/sha1"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
	"bobbin/domain"
)

var (
	testNode    = Identity{Host: "worker", Port: 45454, HTTPPort: 8042}
	testAttempt = domain.AttemptID{App: domain.AppID{Cluster: 1700000000000, Seq: 7}, Seq: 1}
)

func testContainer(seq int64) domain.ContainerID {
	return domain.ContainerID{Attempt: testAttempt, Seq: seq}
}

func containerKey(id int32) *pb.MasterKey {
	return &pb.MasterKey{KeyId: &id, Bytes: fmt.Appendf(nil, "container secret %d", id)}
}

func nodeKey(id int32) *pb.MasterKey {
	return &pb.MasterKey{KeyId: &id, Bytes: fmt.Appendf(nil, "node secret %d", id)}
}

// keyringAfter returns a keyring that was given these keys in turn.
func keyringAfter(t *testing.T, ids ...int32) *Keyring {
	t.Helper()
	keys, err := NewKeyring("HmacSHA1")
	must(t, err)
	for _, id := range ids {
		keys.install(containerKey(id), nodeKey(id))
	}
	return keys
}

func sign(key *pb.MasterKey, identifier []byte) *pb.Token {
	mac := hmac.New(sha1.New, key.GetBytes())
	mac.Write(identifier)
	return &pb.Token{Identifier: identifier, Password: mac.Sum(nil), Kind: new(""), Service: new("")}
}

func marshal(t *testing.T, message proto.Message) []byte {
	t.Helper()
	encoded, err := proto.Marshal(message)
	must(t, err)
	return encoded
}

func issueNodeToken(t *testing.T, attempt domain.AttemptID, node Identity, key int32) *pb.Token {
	t.Helper()
	return sign(nodeKey(key), marshal(t, &pb.NMTokenIdentifier{AppAttemptId: encodeAttemptID(attempt), NodeId: node.encode(), KeyId: &key}))
}

func issueContainerToken(t *testing.T, seq int64, node Identity, key int32) *pb.Token {
	t.Helper()
	claims := &pb.ContainerTokenIdentifier{ContainerId: encodeContainerID(testContainer(seq)), NmHostAddr: new(node.String()), MasterKeyId: &key}
	return sign(containerKey(key), marshal(t, claims))
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

func wantException(t *testing.T, err error, class exceptionClass, cause string) {
	t.Helper()
	if e, ok := errors.AsType[*ipc.RemoteError](err); !ok || e.Class != string(class) || !strings.Contains(e.Message, cause) {
		t.Errorf("got %v, want %s: ...%s...", err, class, cause)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
