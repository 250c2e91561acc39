package kerberos

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"bobbin/adapters/kerberos/internal/gss"
	"bobbin/adapters/kerberos/internal/krb"
)

// scheme is SPNEGO's name in HTTP's headers.
const scheme = "Negotiate"

func encodeHeader(token []byte) string {
	return scheme + " " + base64.StdEncoding.EncodeToString(token)
}

func decodeHeader(header string) (token []byte, found bool) {
	name, encoded, _ := strings.Cut(header, " ")
	token, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
	return token, strings.EqualFold(name, scheme) && err == nil && len(token) > 0
}

// ErrUnproven reports an HTTP server that took no notice of a ticket.
var ErrUnproven = errors.New("the server did not authenticate itself by SPNEGO")

// Verify checks the server's own proof in a response.
type Verify func(status int, header http.Header) error

// Negotiate gives a request the login's SPNEGO header, which is good once.
func (l *Login) Negotiate(request *http.Request) (Verify, error) {
	service, initiator, err := l.initiateHTTP(request.Context(), strings.ToLower(request.URL.Hostname()))
	if err != nil {
		return nil, err
	}
	token, err := gss.Propose(initiator.Token)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", encodeHeader(token))
	return func(status int, header http.Header) error {
		for _, value := range header.Values("WWW-Authenticate") {
			if answer, found := decodeHeader(value); found {
				_, err := initiator.Finish(gss.ReplyIn(answer))
				return err
			}
		}
		if status == http.StatusUnauthorized || status == http.StatusForbidden {
			return l.refused(service, fmt.Errorf("%w, and answered %d", ErrUnproven, status))
		}
		return ErrUnproven
	}, nil
}

// initiateHTTP tries the host's name as it is, and then its canonical one.
func (l *Login) initiateHTTP(ctx context.Context, host string) (service krb.Principal, initiator *gss.Initiator, err error) {
	try := func(name string) {
		service = krb.Principal{Name: "HTTP/" + name, Realm: l.options.Profile.RealmOf(name)}
		initiator, err = l.initiate(ctx, service)
	}
	isAddress := net.ParseIP(host) != nil
	if !isAddress {
		try(host)
		if err == nil || IsUnreachable(err) {
			return service, initiator, err
		}
	}
	if names := canonicalNames(ctx, host); len(names) > 0 && names[0] != host {
		try(names[0])
	} else if isAddress {
		try(host)
	}
	return service, initiator, err
}
