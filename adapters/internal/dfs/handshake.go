package dfs

import (
	"encoding/base64"
	"fmt"

	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/sasl"
)

// handshakeMagic takes the place of the protocol's version.
const handshakeMagic = "\xde\xad\xbe\xef"

var dataNodeService = sasl.Service{Protocol: "hdfs", Host: "0"}

// account is what DIGEST-MD5 proves to a DataNode.
type account struct{ name, password string }

func (r transferRules) account(token *pb.Token) account {
	encode := base64.StdEncoding.EncodeToString
	if r.key == nil {
		return account{name: encode(token.GetIdentifier()), password: encode(token.GetPassword())}
	}
	return account{
		name:     fmt.Sprintf("%d %s %s", int32(r.key.GetKeyId()), r.key.GetBlockPoolId(), encode(r.key.GetNonce())),
		password: encode(r.key.GetEncryptionKey()),
	}
}

// shakeHands returns the stream that takes this one's place.
func (s stream) shakeHands(levels []sasl.Protection, who account) (stream, error) {
	exchange := sasl.NewDigestClient(dataNodeService, levels, who.name, who.password)
	challenge, err := s.negotiate(handshakeMagic, &pb.DataTransferEncryptorMessage{})
	if err != nil {
		return s, fmt.Errorf("%w; its dfs.data.transfer.protection or dfs.encrypt.data.transfer may differ from this node's", err)
	}
	response := &pb.DataTransferEncryptorMessage{CipherOption: []*pb.CipherOption{{Suite: pb.CipherSuite_AES_CTR_NOPADDING.Enum()}}}
	if response.Payload, _, err = exchange.Step(challenge.GetPayload()); err != nil {
		return s, err
	}
	proof, err := s.negotiate("", response)
	if err != nil {
		return s, err
	}
	if _, _, err = exchange.Step(proof.GetPayload()); err != nil {
		return s, err
	}
	return s.protect(exchange.Layer(), proof.GetCipherOption())
}

func (s stream) negotiate(prefix string, message *pb.DataTransferEncryptorMessage) (*pb.DataTransferEncryptorMessage, error) {
	message.Status = pb.DataTransferEncryptorMessage_SUCCESS.Enum()
	if err := s.send(prefix, message); err != nil {
		return nil, err
	}
	answer := &pb.DataTransferEncryptorMessage{}
	if err := s.receive(answer); err != nil {
		return nil, err
	}
	if answer.GetStatus() != pb.DataTransferEncryptorMessage_SUCCESS {
		return nil, fmt.Errorf("it refused: %.300q", answer.GetMessage())
	}
	return answer, nil
}
