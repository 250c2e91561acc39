package kdc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jcmturner/gofork/encoding/asn1"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/iana/errorcode"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/iana/msgtype"
	"github.com/jcmturner/gokrb5/v8/iana/patype"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"

	"bobbin/adapters/kerberos/internal/krb"
)

// maxProofs lets a keytab have the next key before the KDC does. More failures could lock the account.
const maxProofs = 2

// LogIn returns a ticket-granting ticket. The keys are the client's, the newest first.
func (c *Client) LogIn(ctx context.Context, client krb.Principal, keys []krb.Key) (krb.Ticket, error) {
	ticket, err := c.logInWith(ctx, client, keys, nil)
	if demand, _ := errors.AsType[messages.KRBError](err); demand.ErrorCode == errorcode.KDC_ERR_PREAUTH_REQUIRED {
		err = krb.ErrWrongKey
		fitting := keysDemanded(demand, keys)
		for _, key := range fitting[:min(len(fitting), maxProofs)] {
			if ticket, err = c.logInWith(ctx, client, keys, &key); !isWrongKey(err) {
				break
			}
		}
	}
	if isWrongKey(err) {
		return ticket, fmt.Errorf("stale key: the KDC has another key for %s than the keytab, whose newest is version %d", client, keys[0].Version)
	}
	return ticket, c.explain(err, client, krb.Granter(client.Realm, client.Realm))
}

func isWrongKey(err error) bool {
	code := codeOf(err)
	return errors.Is(err, krb.ErrWrongKey) || code == errorcode.KDC_ERR_PREAUTH_FAILED || code == errorcode.KRB_AP_ERR_BAD_INTEGRITY
}

// keysDemanded returns each version's key of the first type that the KDC hints at and the keytab has.
func keysDemanded(demand messages.KRBError, keys []krb.Key) []krb.Key {
	ofType := func(cipher int32) []krb.Key {
		return slices.DeleteFunc(slices.Clone(keys), func(key krb.Key) bool { return key.KeyType != cipher })
	}
	var hints types.PADataSequence
	_ = krb.Decode(&hints, demand.EData) // then there is none
	for _, hint := range hints {
		var entries types.ETypeInfo2
		if hint.PADataType != patype.PA_ETYPE_INFO2 || krb.Decode(&entries, hint.PADataValue) != nil {
			continue
		}
		for _, entry := range entries {
			if fitting := ofType(entry.EType); len(fitting) > 0 {
				return fitting
			}
		}
	}
	return ofType(keys[0].KeyType)
}

// logInWith makes one request, with a timestamp under the proof key if there is one.
func (c *Client) logInWith(ctx context.Context, client krb.Principal, keys []krb.Key, proof *krb.Key) (krb.Ticket, error) {
	// The reply is under a key of the first type that the client has. The session's key may be of any.
	rank := func(cipher int32) int {
		return -min(slices.IndexFunc(keys, func(key krb.Key) bool { return key.KeyType == cipher }), 0)
	}
	ciphers := slices.SortedStableFunc(slices.Values(c.Profile.LoginCiphers), func(a, b int32) int { return rank(a) - rank(b) })
	request := messages.ASReq{KDCReqFields: c.newRequest(msgtype.KRB_AS_REQ, krb.Granter(client.Realm, client.Realm), ciphers)}
	request.ReqBody.CName = client.Wire()
	if proof != nil {
		stamp, err := sealTimestamp(c.Now().UTC(), *proof)
		if err != nil {
			return krb.Ticket{}, err
		}
		request.PAData = types.PADataSequence{{PADataType: patype.PA_ENC_TIMESTAMP, PADataValue: stamp}}
	}
	encoded, err := request.Marshal()
	if err == nil {
		encoded, err = c.ask(ctx, client.Realm, encoded)
	}
	var reply messages.ASRep
	if err == nil {
		err = krb.Decode(&reply, encoded)
	}
	if err != nil {
		return krb.Ticket{}, err
	}
	for _, key := range keys {
		if key.KeyType == reply.EncPart.EType && krb.Open(&reply.DecryptedEncPart, reply.EncPart, key.EncryptionKey, keyusage.AS_REP_ENCPART) == nil {
			return c.accept(reply.KDCRepFields, request.KDCReqFields, krb.Named(reply.CName.NameString, reply.CRealm))
		}
	}
	return krb.Ticket{}, krb.ErrWrongKey
}

func sealTimestamp(now time.Time, key krb.Key) ([]byte, error) {
	plain, err := asn1.Marshal(types.PAEncTSEnc{PATimestamp: now, PAUSec: now.Nanosecond() / 1000})
	if err != nil {
		return nil, err
	}
	sealed, err := crypto.GetEncryptedData(plain, key.EncryptionKey, keyusage.AS_REQ_PA_ENC_TIMESTAMP, 0)
	if err != nil {
		return nil, err
	}
	return sealed.Marshal()
}
