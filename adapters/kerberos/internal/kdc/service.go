package kdc

import (
	"context"
	"fmt"
	"strings"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/iana/msgtype"
	"github.com/jcmturner/gokrb5/v8/iana/patype"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"

	"bobbin/adapters/kerberos/internal/krb"
)

// maxRealms bounds the way to a service in another realm.
const maxRealms = 10

// TicketFor returns a ticket for a service, by way of whichever realms the KDCs refer it to.
func (c *Client) TicketFor(ctx context.Context, granting krb.Ticket, service krb.Principal) (krb.Ticket, error) {
	realm := granting.Client.Realm
	for range maxRealms {
		wanted := service
		if realm != service.Realm {
			wanted = krb.Granter(service.Realm, realm)
		}
		ticket, err := c.redeem(ctx, granting, wanted)
		if err != nil {
			return krb.Ticket{}, c.explain(err, granting.Client, wanted)
		}
		next, referred := strings.CutPrefix(ticket.Service.Name, "krbtgt/")
		if !referred {
			return ticket, nil
		}
		if realm == service.Realm {
			service.Realm = next
		}
		granting, realm = ticket, next
	}
	return krb.Ticket{}, fmt.Errorf("the KDCs' referrals for %s lead round in a loop", service)
}

func (c *Client) redeem(ctx context.Context, granting krb.Ticket, service krb.Principal) (krb.Ticket, error) {
	request := messages.TGSReq{KDCReqFields: c.newRequest(msgtype.KRB_TGS_REQ, service, c.Profile.Ciphers)}
	types.SetFlag(&request.ReqBody.KDCOptions, flags.Canonicalize) // which allows referrals
	proof, err := c.sign(request.ReqBody, granting)
	if err != nil {
		return krb.Ticket{}, err
	}
	request.PAData = types.PADataSequence{{PADataType: patype.PA_TGS_REQ, PADataValue: proof}}
	encoded, err := request.Marshal()
	if err == nil {
		encoded, err = c.ask(ctx, service.Realm, encoded)
	}
	var reply messages.TGSRep
	if err == nil {
		err = krb.Decode(&reply, encoded)
	}
	if err == nil {
		err = krb.Open(&reply.DecryptedEncPart, reply.EncPart, granting.Key, keyusage.TGS_REP_ENCPART_SESSION_KEY)
	}
	if err != nil {
		return krb.Ticket{}, err
	}
	return c.accept(reply.KDCRepFields, request.KDCReqFields, granting.Client)
}

// sign returns the AP-REQ that binds a request to a ticket-granting ticket.
func (c *Client) sign(body messages.KDCReqBody, granting krb.Ticket) ([]byte, error) {
	encoded, err := body.Marshal()
	if err != nil {
		return nil, err
	}
	cipher, err := crypto.GetEtype(granting.Key.KeyType)
	if err != nil {
		return nil, err
	}
	sum, err := cipher.GetChecksumHash(granting.Key.KeyValue, encoded, keyusage.TGS_REQ_PA_TGS_REQ_AP_REQ_AUTHENTICATOR_CHKSUM)
	if err != nil {
		return nil, err
	}
	authenticator := granting.Authenticator(c.Now())
	authenticator.Cksum = types.Checksum{CksumType: cipher.GetHashID(), Checksum: sum}
	request, err := messages.NewAPReq(granting.Sealed, granting.Key, authenticator)
	if err != nil {
		return nil, err
	}
	return request.Marshal()
}
