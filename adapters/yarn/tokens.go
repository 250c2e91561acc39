package yarn

import (
	"crypto/hmac"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
	"bobbin/domain"
)

// verifier checks what only keys can tell about a token, and that it is meant for this node.
// A password is always computed over the identifier as received, never over a re-encoding.
type verifier struct {
	node Identity
	keys *Keyring
}

// nodeToken is an NMToken that is valid here, provided that its holder knows the password.
type nodeToken struct {
	attempt domain.AttemptID
	key     *masterKey
}

// lookUp gives the RPC layer the owner and password of an NMToken.
func (v verifier) lookUp(identifier []byte) (user string, password []byte, err error) {
	token, err := v.nodeToken(identifier)
	if err != nil {
		return "", nil, err
	}
	return token.attempt.String(), v.keys.password(token.key, identifier), nil
}

func (v verifier) nodeToken(identifier []byte) (nodeToken, error) {
	if !v.keys.ready() {
		return nodeToken{}, notYetReady.errorf("node %s has not registered with its ResourceManager yet", v.node)
	}
	claims, err := parseNodeToken(identifier)
	if err != nil {
		return nodeToken{}, err
	}
	attempt := decodeAttemptID(claims.GetAppAttemptId())
	if named := (Identity{Host: claims.GetNodeId().GetHost(), Port: int(claims.GetNodeId().GetPort())}); named.Host != v.node.Host || named.Port != v.node.Port {
		return nodeToken{}, invalidToken.errorf("the NMToken of %s is for node %.300q, and this is %s", attempt, named, v.node)
	}
	key := v.keys.nodeTokenKey(attempt, claims.GetKeyId())
	if key == nil {
		return nodeToken{}, invalidToken.errorf("the NMToken of %s is signed with a master key that is unknown or too old", attempt)
	}
	return nodeToken{attempt: attempt, key: key}, nil
}

func parseNodeToken(identifier []byte) (*pb.NMTokenIdentifier, error) {
	claims := &pb.NMTokenIdentifier{}
	if proto.Unmarshal(identifier, claims) != nil || claims.GetAppAttemptId().GetApplicationId() == nil {
		return nil, invalidToken.errorf("the token is not an NMToken")
	}
	return claims, nil
}

func (v verifier) containerToken(token *pb.Token) (*pb.ContainerTokenIdentifier, error) {
	claims := &pb.ContainerTokenIdentifier{}
	if proto.Unmarshal(token.GetIdentifier(), claims) != nil || claims.GetContainerId() == nil {
		return nil, yarnException.errorf("the container token is missing or malformed")
	}
	id := decodeContainerID(claims.GetContainerId())
	switch key := v.keys.containerTokenKey(claims.GetMasterKeyId()); {
	case key == nil:
		return nil, invalidToken.errorf("the token of %s is signed with a master key that is unknown or too old", id)
	case !hmac.Equal(token.GetPassword(), v.keys.password(key, token.GetIdentifier())):
		return nil, invalidToken.errorf("the token of %s has a wrong signature", id)
	case claims.GetNmHostAddr() != v.node.String():
		return nil, invalidToken.errorf("the token of %s is for node %q, and this is %s", id, claims.GetNmHostAddr(), v.node)
	}
	return claims, nil
}
