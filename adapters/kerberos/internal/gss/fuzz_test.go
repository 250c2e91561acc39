package gss

import (
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"

	"bobbin/adapters/internal/sasl"
	"bobbin/adapters/kerberos/internal/krb"
)

func FuzzProposals(f *testing.F) {
	sealed := types.EncryptedData{EType: 18, Cipher: make([]byte, 40)}
	ticket := messages.Ticket{TktVNO: 5, Realm: "R", SName: types.NewPrincipalName(1, "HTTP/h"), EncPart: sealed}
	message, err := (&messages.APReq{PVNO: 5, MsgType: 14, APOptions: types.NewKrbFlags(), Ticket: ticket, EncryptedAuthenticator: sealed}).Marshal()
	if err != nil {
		f.Fatal(err)
	}
	token, _ := encodeToken(requestToken, message)
	proposed, _ := Propose(token)
	f.Add(token)
	f.Add(proposed)
	keys := []krb.Key{{Owner: krb.Named([]string{"HTTP", "h"}, "R"), EncryptionKey: types.EncryptionKey{KeyType: 18, KeyValue: make([]byte, 32)}}}
	f.Fuzz(func(t *testing.T, received []byte) {
		token, _, err := ReadProposal(received)
		if err != nil {
			return
		}
		if request, err := ReadRequest(token); err == nil {
			if client, err := request.Verify(keys, time.Unix(0, 0), time.Minute); err == nil {
				t.Errorf("bytes that no KDC made passed for %v", client)
			}
		}
	})
}

func FuzzUnwrap(f *testing.F) {
	const offer = "\x07\x01\x00\x00"
	f.Add(fromAcceptor(f, offer, first, 16, 28))
	f.Add(signedByAcceptor(f, offer))
	f.Fuzz(func(t *testing.T, token []byte) {
		if message, _, err := newContext().Unwrap(token); err == nil && string(message) != offer {
			t.Errorf("%q, which nobody signed, was taken", message)
		}
		e := Exchange{context: newContext(), preferred: []sasl.Protection{sasl.Privacy}}
		if _, err := e.agree(signedByAcceptor(t, string(token))); err == nil && e.layer.MaxMessage() <= 0 {
			t.Errorf("the offer %q leaves no room for a message", token)
		}
	})
}
