// Package dfs is the client of HDFS, for downloads, the shared cache and logs.
//
// It calls NameNodes by Hadoop RPC, and streams blocks from and to DataNodes.
// It knows encryption zones, and no stripes.
package dfs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/viewfs"
	"bobbin/adapters/internal/webclient"
	"bobbin/adapters/kerberos"
)

const defaultStall = 2 * time.Minute

// AuthoritiesKey is no setting. It holds, in PEM, what the truststore in ssl-client.xml has clients trust.
const AuthoritiesKey = "ssl.client.truststore.certificates"

// Options configures a [Client].
type Options struct {
	// Settings are the site's settings for file systems and their security.
	Settings fsconf.Settings
	// Stall is how long one call may go unanswered, fail-overs included. Zero means two minutes.
	Stall time.Duration
	// Outage is how long a NameNode without a standby, or all DataNodes of a block, may be away before a call fails.
	Outage time.Duration
}

// Identity is who to be on HDFS.
type Identity struct {
	// User is all that simple authentication asks for.
	User string
	// Tokens are token files, the freshest first. Under Kerberos their tokens are tried in turn.
	Tokens [][]byte
	// Login, unless nil, takes their place. It is the node's, and only for NameNodes that the site's settings name.
	Login *kerberos.Login
}

// Client reaches any HDFS, as anyone. It is safe for concurrent use, and keeps a connection for a few idle seconds.
type Client struct {
	options  Options
	pool     *pool
	suspects suspects
	web      http.RoundTripper // to a KMS
}

// New returns a Client, which connects to nothing yet.
func New(options Options) *Client {
	options.Stall = cmp.Or(options.Stall, defaultStall)
	web := webclient.New(webclient.Options{Patience: options.Stall / 3, Authorities: options.Settings[AuthoritiesKey]})
	return &Client{options: options, pool: newPool(clock.New()), web: web}
}

// Close drops the idle connections. Sessions carry on, and drop their own.
func (c *Client) Close() { c.pool.close() }

// Locate returns where a path or URL really is, by the default file system and the mount tables.
// If the scheme is hdfs, the authority is one for [Client.Open].
func Locate(pathOrURL string, settings fsconf.Settings) (fsconf.Place, error) {
	return viewfs.Follow(fsconf.ParsePlace(pathOrURL), settings, nil)
}

// Open begins work on a name service, or on the NameNode at host:port. It connects at the first call.
// When ctx ends, so does whatever the session is doing.
func (c *Client) Open(ctx context.Context, authority string, who Identity) (*Session, error) {
	if who.User == "" {
		return nil, errors.New("the request names no user for HDFS")
	}
	key := poolKey{authority: authority, user: who.User, login: who.Login}
	if len(who.Tokens) > 0 {
		key.tokens = sha256.Sum256(slices.Concat(who.Tokens...))
	}
	if pooled := c.pool.take(key); pooled != nil {
		return &Session{ctx: ctx, client: c, key: key, who: who, nameNode: pooled}, nil
	}
	way, err := c.plan(ctx, authority, who)
	if err != nil {
		return nil, err
	}
	return &Session{ctx: ctx, client: c, key: key, who: who, nameNode: &nameNode{route: way}}, nil
}
