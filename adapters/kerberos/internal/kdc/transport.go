package kdc

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/errorcode"
	"github.com/jcmturner/gokrb5/v8/messages"

	"bobbin/adapters/kerberos/internal/krb"
)

const (
	// patience is how long one KDC may take before the next is asked.
	patience = 4 * time.Second
	maxReply = 1 << 20
)

// ErrUnreachable reports that no KDC gave an answer, so nothing is known to be wrong with the keys.
var ErrUnreachable = errors.New("no KDC answers")

type endpoint struct{ network, address string }

// ask returns the first reply of one of a realm's KDCs. A refusal is a [messages.KRBError].
func (c *Client) ask(ctx context.Context, realm string, request []byte) ([]byte, error) {
	endpoints, err := c.endpoints(ctx, realm)
	if err != nil {
		return nil, err
	}
	var failures []string
	for _, at := range endpoints {
		reply, err := at.exchange(ctx, request)
		refusal, refused := refusalIn(reply)
		switch {
		case ctx.Err() != nil:
			return nil, fmt.Errorf("%w for %s: %w", ErrUnreachable, realm, context.Cause(ctx))
		case err != nil:
			failures = append(failures, err.Error())
		case !refused:
			c.lastGood.Store(realm, at)
			return reply, nil
		case refusal.ErrorCode == errorcode.KDC_ERR_SVC_UNAVAILABLE, refusal.ErrorCode == errorcode.KRB_ERR_RESPONSE_TOO_BIG:
			failures = append(failures, at.address+": "+errorcode.Lookup(refusal.ErrorCode))
		default:
			c.lastGood.Store(realm, at)
			return nil, refusal
		}
	}
	return nil, fmt.Errorf("%w for %s: %s", ErrUnreachable, realm, strings.Join(failures, "; "))
}

func refusalIn(reply []byte) (refusal messages.KRBError, found bool) {
	found = krb.Decode(&refusal, reply) == nil
	return refusal, found
}

// endpoints has the one that answered last, then all by TCP, then all by UDP.
func (c *Client) endpoints(ctx context.Context, realm string) (all []endpoint, _ error) {
	for _, network := range []string{"tcp", "udp"} {
		for _, entry := range c.listed(ctx, realm, network) {
			if only, address, found := strings.Cut(entry, "/"); !found {
				all = append(all, endpoint{network, withPort(entry)})
			} else if only == network { // which leaves out https: proxies
				all = append(all, endpoint{network, withPort(address)})
			}
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%w for %s: neither krb5.conf nor DNS names one that speaks TCP or UDP", ErrUnreachable, realm)
	}
	if last, known := c.lastGood.Load(realm); known {
		if i := slices.Index(all, last.(endpoint)); i > 0 {
			all[0], all[i] = all[i], all[0]
		}
	}
	return all, nil
}

func (c *Client) listed(ctx context.Context, realm, network string) []string {
	entries := c.Profile.KDCs[realm]
	if len(entries) > 0 || !c.Profile.LookUpKDCs {
		return entries
	}
	_, records, _ := net.DefaultResolver.LookupSRV(ctx, "kerberos", network, realm+".")
	for _, record := range records {
		entries = append(entries, net.JoinHostPort(record.Target, strconv.Itoa(int(record.Port))))
	}
	return entries
}

func withPort(address string) string {
	if _, _, err := net.SplitHostPort(address); err == nil {
		return address
	}
	return net.JoinHostPort(strings.Trim(address, "[]"), "88")
}

func (e endpoint) exchange(ctx context.Context, request []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, e.network, e.address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Unix(1, 0)) })()
	if e.network == "udp" {
		return exchangeDatagrams(conn, request)
	}
	if _, err := conn.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(request))), request...)); err != nil {
		return nil, err
	}
	var length uint32
	if err := binary.Read(conn, binary.BigEndian, &length); err != nil {
		return nil, fmt.Errorf("%s: %w", e.address, err)
	}
	if length > maxReply {
		return nil, fmt.Errorf("%s does not speak Kerberos", e.address)
	}
	var reply bytes.Buffer // which grows as bytes arrive
	if _, err := io.CopyN(&reply, conn, int64(length)); err != nil {
		return nil, fmt.Errorf("%s: %w", e.address, err)
	}
	return reply.Bytes(), nil
}

func exchangeDatagrams(conn net.Conn, request []byte) ([]byte, error) {
	if _, err := conn.Write(request); err != nil {
		return nil, err
	}
	reply := make([]byte, 64<<10)
	n, err := conn.Read(reply)
	return reply[:n], err
}
