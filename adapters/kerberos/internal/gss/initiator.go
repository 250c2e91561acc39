package gss

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"

	"bobbin/adapters/kerberos/internal/krb"
)

// Initiator is a client's half of setting one context up. It always demands that the server prove itself.
type Initiator struct {
	ticket krb.Ticket
	sent   types.Authenticator
	// Token is what to send.
	Token []byte
}

// Initiate begins a context.
func Initiate(ticket krb.Ticket, now time.Time) (*Initiator, error) {
	const noBindings = 16
	checksum := binary.LittleEndian.AppendUint32(make([]byte, flagsOffset), flagMutual|flagReplay|flagSequence|flagPrivacy|flagIntegrity)
	checksum[0] = noBindings
	i := &Initiator{ticket: ticket, sent: ticket.Authenticator(now)}
	i.sent.Cksum, i.sent.SubKey = types.Checksum{CksumType: checksumType, Checksum: checksum}, krb.NewKeyLike(ticket.Key)
	request, err := messages.NewAPReq(ticket.Sealed, ticket.Key, i.sent)
	if err != nil {
		return nil, err
	}
	types.SetFlag(&request.APOptions, flags.APOptionMutualRequired)
	encoded, err := request.Marshal()
	if err == nil {
		i.Token, err = encodeToken(requestToken, encoded)
	}
	return i, err
}

// Finish verifies the server's reply.
func (i *Initiator) Finish(token []byte) (*Context, error) {
	var (
		reply messages.APRep
		part  messages.EncAPRepPart
	)
	err := decodeToken(replyToken, token, &reply)
	if err == nil {
		err = krb.Open(&part, reply.EncPart, i.ticket.Key, keyusage.AP_REP_ENCPART)
	}
	if err != nil || !part.CTime.Equal(i.sent.CTime) || part.Cusec != i.sent.Cusec {
		return nil, fmt.Errorf("the server did not prove that it is %s", i.ticket.Service)
	}
	c := &Context{key: i.sent.SubKey, sent: uint64(i.sent.SeqNumber), received: uint64(uint32(part.SequenceNumber))}
	if len(part.Subkey.KeyValue) > 0 {
		c.key, c.keyFlag = part.Subkey, byAcceptorsSubkey
	}
	if c.key.KeyType < etypeID.AES128_CTS_HMAC_SHA1_96 || c.key.KeyType > etypeID.AES256_CTS_HMAC_SHA384_192 {
		return nil, fmt.Errorf("the server chose the encryption type %d, which is not AES", c.key.KeyType)
	}
	return c, nil
}
