// Package kdc gets tickets from a realm's key distribution centres.
//
// The library's own client knows no context, holds one keytab for life, and buries the cause of a failure.
package kdc

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana"
	"github.com/jcmturner/gokrb5/v8/iana/errorcode"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"

	"bobbin/adapters/kerberos/internal/krb"
	"bobbin/adapters/kerberos/internal/profile"
)

// Client is safe for concurrent use. It keeps no ticket.
type Client struct {
	Profile profile.Profile
	Now     func() time.Time

	lastGood sync.Map // an endpoint for each realm
}

func (c *Client) newRequest(kind int, service krb.Principal, ciphers []int32) messages.KDCReqFields {
	return messages.KDCReqFields{PVNO: iana.PVNO, MsgType: kind, ReqBody: messages.KDCReqBody{
		KDCOptions: types.NewKrbFlags(), Realm: service.Realm, SName: service.Wire(),
		Till: c.Now().UTC().Add(c.Profile.TicketLife), Nonce: krb.Nonce(), EType: ciphers,
	}}
}

// accept checks a reply whose encrypted part has been opened.
func (c *Client) accept(reply messages.KDCRepFields, request messages.KDCReqFields, client krb.Principal) (krb.Ticket, error) {
	part, now := reply.DecryptedEncPart, c.Now()
	issued := part.StartTime
	if issued.IsZero() {
		issued = part.AuthTime
	}
	switch {
	case part.Nonce != request.ReqBody.Nonce || len(reply.Ticket.SName.NameString) == 0:
		return krb.Ticket{}, errors.New("the KDC's reply answers another request")
	case now.Sub(issued).Abs() > c.Profile.ClockSkew:
		return krb.Ticket{}, krb.SkewError("the KDC", issued, now)
	case !slices.Contains(c.Profile.Ciphers, part.Key.KeyType):
		return krb.Ticket{}, fmt.Errorf("the KDC chose the encryption type %d, which is not permitted", part.Key.KeyType)
	}
	return krb.Ticket{
		Client: client, Service: krb.Named(part.SName.NameString, part.SRealm), Sealed: reply.Ticket, Key: part.Key,
		Start: now, End: now.Add(part.EndTime.Sub(issued) - time.Second), // the KDC's times lack the fraction
	}, nil
}

func codeOf(err error) int32 {
	refusal, _ := errors.AsType[messages.KRBError](err)
	return refusal.ErrorCode
}

// explain names the cause of a refusal.
func (c *Client) explain(err error, client, service krb.Principal) error {
	refusal, refused := errors.AsType[messages.KRBError](err)
	if !refused {
		return err
	}
	// A skew also shows as a ticket that would never be valid, or has expired.
	if now := c.Now(); refusal.ErrorCode == errorcode.KRB_AP_ERR_SKEW || now.Sub(refusal.STime).Abs() > c.Profile.ClockSkew {
		return krb.SkewError("the KDC", refusal.STime, now)
	}
	switch refusal.ErrorCode {
	case errorcode.KDC_ERR_C_PRINCIPAL_UNKNOWN:
		return fmt.Errorf("unknown principal: the KDC does not know %s", client)
	case errorcode.KDC_ERR_S_PRINCIPAL_UNKNOWN:
		return fmt.Errorf("unknown principal: the KDC does not know the service %s", service)
	case errorcode.KDC_ERR_CLIENT_REVOKED:
		return fmt.Errorf("the KDC has locked or disabled %s", client)
	case errorcode.KDC_ERR_NAME_EXP, errorcode.KDC_ERR_KEY_EXPIRED:
		return fmt.Errorf("the principal %s or its key has expired", client)
	case errorcode.KDC_ERR_ETYPE_NOSUPP:
		return fmt.Errorf("the KDC has no permitted AES key for %s or %s", client, service)
	default:
		return fmt.Errorf("the KDC refused: %s %.100q", errorcode.Lookup(refusal.ErrorCode), refusal.EText)
	}
}
