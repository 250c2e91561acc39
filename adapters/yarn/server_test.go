package yarn

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/sasl"
	"bobbin/domain"
	"bobbin/ports"
)

// nodeFunc answers every call about a container in the same way.
type nodeFunc func(domain.ContainerID) error

func (f nodeFunc) Start(_ context.Context, _ domain.AppID, spec domain.ContainerSpec, _ *ports.LaunchContext) error {
	return f(spec.ID)
}

func (f nodeFunc) Stop(_ context.Context, _ domain.AppID, id domain.ContainerID) error { return f(id) }

func (f nodeFunc) Status(_ context.Context, _ domain.AppID, id domain.ContainerID) (domain.ContainerStatus, error) {
	return domain.ContainerStatus{ID: id}, f(id)
}

func (f nodeFunc) Signal(_ context.Context, _ domain.AppID, id domain.ContainerID, _ domain.Signal) error {
	return f(id)
}

func (f nodeFunc) Update(_ context.Context, _ domain.AppID, update domain.ContainerUpdate) error {
	return f(update.ID)
}

func (f nodeFunc) Revise(_ context.Context, _ domain.AppID, revision domain.Revision, _ *ports.LaunchContext) error {
	return f(revision.Container)
}

func (f nodeFunc) ResourceStatuses(_ context.Context, _ domain.AppID, id domain.ContainerID) ([]domain.ResourceStatus, error) {
	return nil, f(id)
}

// answers fails the containers whose Seq it lists.
func answers(errs map[int64]error) nodeFunc {
	return func(id domain.ContainerID) error { return errs[id.Seq] }
}

func unreachable(t *testing.T) nodeFunc {
	return func(id domain.ContainerID) error {
		t.Errorf("%s reached the node", id)
		return nil
	}
}

type servedNode struct {
	*Server
	t       *testing.T
	address string
	log     bytes.Buffer
}

func serve(t *testing.T, node ports.Node, keys *Keyring) *servedNode {
	t.Helper()
	listener := listen(t)
	s := &servedNode{t: t, address: listener.Addr().String()}
	log := slog.New(slog.NewTextHandler(&s.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	var err error
	s.Server, err = NewServer(node, ServerOptions{Node: testNode, Keys: keys, Log: log})
	must(t, err)
	served := make(chan error, 1)
	go func() { served <- s.Serve(listener) }()
	t.Cleanup(func() { must(t, errors.Join(s.Close(), <-served)) })
	return s
}

func (s *servedNode) dial(token *pb.Token, user string) (*ipc.Client, error) {
	mechanism := ipc.Token{Identifier: token.GetIdentifier(), Password: token.GetPassword(), Protection: []sasl.Protection{sasl.Authentication}}
	client, err := ipc.Dial(s.t.Context(), s.address, ipc.ClientOptions{Protocol: containerManagement, Mechanism: mechanism, User: user})
	if err == nil {
		s.t.Cleanup(client.Close)
	}
	return client, err
}

// master connects as the test attempt, with an NMToken under the key.
func (s *servedNode) master(key int32) *ipc.Client {
	s.t.Helper()
	client, err := s.dial(issueNodeToken(s.t, testAttempt, testNode, key), "")
	must(s.t, err)
	return client
}

func start(t *testing.T, client *ipc.Client, tokens ...*pb.Token) (*pb.StartContainersResponse, error) {
	request, response := &pb.StartContainersRequest{}, &pb.StartContainersResponse{}
	for _, token := range tokens {
		request.StartContainerRequest = append(request.StartContainerRequest, &pb.StartContainerRequest{ContainerToken: token})
	}
	return response, client.Call(t.Context(), "startContainers", request, response)
}

func TestNewServerNamesABadOption(t *testing.T) {
	_, err := NewServer(answers(nil), ServerOptions{Keys: keyringAfter(t), Protection: []string{"most"}})
	if err == nil || !strings.Contains(err.Error(), `hadoop.rpc.protection: "most"`) {
		t.Errorf("got %v", err)
	}
	if _, err := NewServer(answers(nil), ServerOptions{}); err == nil || !strings.Contains(err.Error(), "keyring") {
		t.Errorf("got %v", err)
	}
}

func TestBadNodeTokensAreRefusedAndNeverRepeated(t *testing.T) {
	s := serve(t, unreachable(t), keyringAfter(t, 1, 2, 3))
	good := issueNodeToken(t, testAttempt, testNode, 3)
	secrets := [][]byte{nodeKey(3).GetBytes(), good.GetPassword()}
	var said string
	for _, c := range []struct {
		token *pb.Token
		class exceptionClass
		cause string
	}{
		{issueNodeToken(t, testAttempt, testNode, 1), invalidToken, "unknown or too old"},
		{issueNodeToken(t, testAttempt, Identity{Host: "other", Port: testNode.Port}, 3), invalidToken, `"other:45454"`},
		{issueNodeToken(t, testAttempt, Identity{Host: testNode.Host, Port: 1}, 3), invalidToken, `"worker:1"`},
		{sign(nodeKey(3), []byte("\xffnot protobuf")), invalidToken, "not an NMToken"},
		{issueContainerToken(t, 1, testNode, 3), invalidToken, "not an NMToken"},
		{sign(containerKey(3), good.GetIdentifier()), "javax.security.sasl.SaslException", "password"},
	} {
		_, err := s.dial(c.token, "")
		wantException(t, err, c.class, c.cause)
		secrets = append(secrets, c.token.GetIdentifier(), c.token.GetPassword())
		if err != nil {
			said += err.Error()
		}
	}

	must(t, s.Close())
	if said += s.log.String(); !strings.Contains(s.log.String(), "unknown or too old") {
		t.Errorf("the log does not say why:\n%s", &s.log)
	}
	for _, secret := range secrets {
		if strings.Contains(said, string(secret)) || strings.Contains(said, base64.StdEncoding.EncodeToString(secret)) {
			t.Errorf("%q appears in:\n%s", secret, said)
		}
	}
}

func TestAClientMayNameOnlyItsOwnAttempt(t *testing.T) {
	s := serve(t, answers(nil), keyringAfter(t, 1))
	token := issueNodeToken(t, testAttempt, testNode, 1)
	honest, err := s.dial(token, testAttempt.String())
	must(t, err)
	_, err = start(t, honest)
	must(t, err)
	impostor, err := s.dial(token, "yarn")
	must(t, err)
	_, err = start(t, impostor)
	wantException(t, err, "org.apache.hadoop.security.AccessControlException", `claims to be "yarn"`)
}

func TestANodeWithoutKeysIsNotYetReady(t *testing.T) {
	_, err := serve(t, unreachable(t), keyringAfter(t)).dial(issueNodeToken(t, testAttempt, testNode, 1), "")
	wantException(t, err, notYetReady, "has not registered")
}

func TestOneBadContainerTokenStartsNothing(t *testing.T) {
	client := serve(t, unreachable(t), keyringAfter(t, 1, 2, 3)).master(3)
	good := issueContainerToken(t, 1, testNode, 3)
	for _, c := range []struct {
		token *pb.Token
		class exceptionClass
		cause string
	}{
		{nil, yarnException, "missing or malformed"},
		{sign(containerKey(3), []byte{0xff}), yarnException, "missing or malformed"},
		{issueContainerToken(t, 2, testNode, 1), invalidToken, "unknown or too old"},
		{issueContainerToken(t, 2, Identity{Host: testNode.Host, Port: 1}, 3), invalidToken, `"worker:1"`},
		{sign(nodeKey(3), good.GetIdentifier()), invalidToken, "wrong signature"},
		{&pb.Token{Identifier: good.GetIdentifier(), Password: []byte{}, Kind: good.Kind, Service: good.Service}, invalidToken, "wrong signature"},
		{&pb.Token{Identifier: slices.Concat(good.GetIdentifier(), []byte("\x1a\x04root")), Password: good.GetPassword(), Kind: good.Kind, Service: good.Service}, invalidToken, "wrong signature"},
	} {
		_, err := start(t, client, good, c.token)
		wantException(t, err, c.class, c.cause)
	}
}

func TestTokensAreVerifiedAsReceived(t *testing.T) {
	// An unknown field in front would move, or vanish, in a re-encoding.
	unknown := []byte{0xf8, 0x07, 0x01}
	nodeToken := sign(nodeKey(1), slices.Concat(unknown, issueNodeToken(t, testAttempt, testNode, 1).GetIdentifier()))
	containerToken := sign(containerKey(1), slices.Concat(unknown, issueContainerToken(t, 1, testNode, 1).GetIdentifier()))
	client, err := serve(t, answers(nil), keyringAfter(t, 1, 2)).dial(nodeToken, "")
	must(t, err)
	if response, err := start(t, client, containerToken); err != nil || len(response.GetSucceededRequests()) != 1 {
		t.Errorf("got %v, %v", response, err)
	}
}

func TestUnreadableCredentialsFailOnlyTheirStart(t *testing.T) {
	request, response := &pb.StartContainersRequest{}, &pb.StartContainersResponse{}
	request.StartContainerRequest = []*pb.StartContainerRequest{{
		ContainerToken:         issueContainerToken(t, 1, testNode, 1),
		ContainerLaunchContext: &pb.ContainerLaunchContext{Tokens: []byte("HDTS\x00\x00\x01\x01k\x09cut")},
	}}
	must(t, serve(t, unreachable(t), keyringAfter(t, 1, 2)).master(1).Call(t.Context(), "startContainers", request, response))
	if failed := response.GetFailedRequests(); len(failed) != 1 || !strings.Contains(failed[0].String(), "not a Hadoop token storage file") {
		t.Errorf("got %v", response)
	}
}

func TestAnAttemptKeepsTheKeyOfItsLastStartUntilItsApplicationEnds(t *testing.T) {
	keys := keyringAfter(t, 1, 2)
	s := serve(t, answers(map[int64]error{9: &domain.RefusalError{Reason: domain.RefusedExpired}}), keys)
	_, err := start(t, s.master(1), issueContainerToken(t, 1, testNode, 2))
	must(t, err)
	refusedOnly := s.master(2)
	_, err = start(t, refusedOnly, issueContainerToken(t, 9, testNode, 2))
	must(t, err)
	keys.install(containerKey(3), nodeKey(3))
	keys.install(containerKey(4), nodeKey(4))

	if response, err := start(t, s.master(1), issueContainerToken(t, 2, testNode, 4)); err != nil || len(response.GetSucceededRequests()) != 1 {
		t.Errorf("with the key of the last start: %v, %v", response, err)
	}
	_, err = start(t, refusedOnly, issueContainerToken(t, 3, testNode, 4))
	wantException(t, err, invalidToken, "too old")
	_, err = s.dial(issueNodeToken(t, domain.AttemptID{App: testAttempt.App, Seq: 2}, testNode, 1), "")
	wantException(t, err, invalidToken, "too old")

	keys.forget([]domain.AppID{testAttempt.App})
	_, err = s.dial(issueNodeToken(t, testAttempt, testNode, 1), "")
	wantException(t, err, invalidToken, "too old")
}

func TestAStartFailsAsAWholeOnlyIfNothingStarted(t *testing.T) {
	client := serve(t, answers(map[int64]error{
		2: &domain.RefusalError{Reason: domain.RefusedNotReady, Message: "stopping \xff"},
		3: errors.New("disk full"),
		4: &domain.RefusalError{Reason: domain.RefusedExpired},
	}), keyringAfter(t, 1)).master(1)
	token := func(seq int64) *pb.Token { return issueContainerToken(t, seq, testNode, 1) }

	_, err := start(t, client, token(4), token(2))
	wantException(t, err, notYetReady, "stopping")
	_, err = start(t, client, token(3))
	wantException(t, err, yarnException, "disk full")

	response, err := start(t, client, token(1), token(2), token(3))
	must(t, err)
	failed := convertAll(response.GetFailedRequests(), func(f *pb.ContainerExceptionMap) string { return f.GetException().GetMessage() })
	if len(response.GetSucceededRequests()) != 1 || !slices.Equal(failed, []string{"stopping \uFFFD", "disk full"}) {
		t.Errorf("got %v", response)
	}
}

func TestABatchReachesTheNodeTogether(t *testing.T) {
	var arrivals sync.WaitGroup
	arrivals.Add(batchWidth)
	client := serve(t, nodeFunc(func(domain.ContainerID) error {
		arrivals.Done()
		arrivals.Wait()
		return nil
	}), keyringAfter(t, 1)).master(1)
	var tokens []*pb.Token
	for seq := range int64(batchWidth) {
		tokens = append(tokens, issueContainerToken(t, seq, testNode, 1))
	}
	if response, err := start(t, client, tokens...); err != nil || len(response.GetSucceededRequests()) != batchWidth {
		t.Errorf("got %v, %v", response, err)
	}
}

func TestUnreasonableCallsNeverReachTheNode(t *testing.T) {
	client := serve(t, unreachable(t), keyringAfter(t, 1)).master(1)
	flood := &pb.StopContainersRequest{ContainerId: slices.Repeat([]*pb.ContainerID{{}}, maxBatch+1)}
	wantException(t, client.Call(t.Context(), "stopContainers", flood, &pb.StopContainersResponse{}), yarnException, "exceeds the limit")
	odd := &pb.SignalContainerRequest{ContainerId: &pb.ContainerID{}, Command: new(pb.SignalContainerRequest_SignalContainerCommand(9))}
	wantException(t, client.Call(t.Context(), "signalToContainer", odd, &pb.SignalContainerResponse{}), yarnException, "command 9")
}
