package gss

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/jcmturner/gofork/encoding/asn1"
	"github.com/jcmturner/gokrb5/v8/asn1tools"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/iana"
	"github.com/jcmturner/gokrb5/v8/iana/asnAppTag"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/iana/msgtype"
	"github.com/jcmturner/gokrb5/v8/messages"

	"bobbin/adapters/kerberos/internal/krb"
)

// Request is an initiator's token. Nothing in it is to be believed before Verify.
type Request struct{ message messages.APReq }

// ReadRequest decodes a token.
func ReadRequest(token []byte) (*Request, error) {
	r := &Request{}
	return r, decodeToken(requestToken, token, &r.message)
}

// Service returns whom the ticket is for.
func (r *Request) Service() krb.Principal {
	return krb.Named(r.message.Ticket.SName.NameString, r.message.Ticket.Realm)
}

// Proof returns the bytes that are the same only in a replay. They cannot be altered and still be verified.
func (r *Request) Proof() []byte { return r.message.EncryptedAuthenticator.Cipher }

// Verify returns the client, given the service's keys.
func (r *Request) Verify(keys []krb.Key, now time.Time, skew time.Duration) (krb.Principal, error) {
	if err := r.openTicket(keys); err != nil {
		return krb.Principal{}, err
	}
	ticket, proof := &r.message.Ticket.DecryptedEncPart, &r.message.Authenticator
	client := krb.Named(ticket.CName.NameString, ticket.CRealm)
	err := krb.Open(proof, r.message.EncryptedAuthenticator, ticket.Key, keyusage.AP_REQ_AUTHENTICATOR)
	switch {
	case err != nil || krb.Named(proof.CName.NameString, proof.CRealm) != client:
		err = errors.New("the client did not prove that the ticket is its own")
	case now.Sub(proof.CTime).Abs() > skew:
		err = krb.SkewError("the client", proof.CTime, now)
	case now.After(ticket.EndTime.Add(skew)):
		err = fmt.Errorf("the ticket of %s has expired", client)
	case now.Before(ticket.StartTime.Add(-skew)) || ticket.Flags.At(flags.Invalid) != 0:
		err = fmt.Errorf("the ticket of %s is not valid yet", client)
	}
	return client, err
}

// Unchecked returns the realms that a verified ticket came through, unless its KDC vouches for them. Active Directory's never does.
func (r *Request) Unchecked() string {
	ticket := &r.message.Ticket.DecryptedEncPart
	if ticket.Flags.At(flags.TransitedPolicyChecked) != 0 {
		return ""
	}
	return string(ticket.Transited.Contents)
}

func (r *Request) openTicket(keys []krb.Key) error {
	ticket := &r.message.Ticket
	for _, key := range keys {
		if key.KeyType == ticket.EncPart.EType && krb.Open(&ticket.DecryptedEncPart, ticket.EncPart, key.EncryptionKey, keyusage.KDC_REP_TICKET) == nil {
			return nil
		}
	}
	return fmt.Errorf("stale key: the ticket for %s was made with version %d of its key, of type %d, and no key in the keytab fits; its newest is version %d",
		keys[0].Owner, ticket.EncPart.KVNO, ticket.EncPart.EType, keys[0].Version)
}

// Reply returns the server's own proof for a verified request, or nil if the client wants none.
func (r *Request) Reply() ([]byte, error) {
	proof := r.message.Authenticator
	checksum := proof.Cksum.Checksum
	flagged := proof.Cksum.CksumType == checksumType && len(checksum) >= flagsOffset+4 && binary.LittleEndian.Uint32(checksum[flagsOffset:])&flagMutual != 0
	if !flagged && r.message.APOptions.At(flags.APOptionMutualRequired) == 0 {
		return nil, nil
	}
	part, err := asn1.Marshal(messages.EncAPRepPart{CTime: proof.CTime, Cusec: proof.Cusec, SequenceNumber: int64(krb.Nonce())})
	if err != nil {
		return nil, err
	}
	sealed, err := crypto.GetEncryptedData(asn1tools.AddASNAppTag(part, asnAppTag.EncAPRepPart), r.message.Ticket.DecryptedEncPart.Key, keyusage.AP_REP_ENCPART, 0)
	if err != nil {
		return nil, err
	}
	reply, err := asn1.Marshal(messages.APRep{PVNO: iana.PVNO, MsgType: msgtype.KRB_AP_REP, EncPart: sealed})
	if err != nil {
		return nil, err
	}
	return encodeToken(replyToken, asn1tools.AddASNAppTag(reply, asnAppTag.APREP))
}
