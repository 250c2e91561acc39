package ipc

import (
	"fmt"
	"strings"

	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/sasl"
)

// Security is what a site's settings demand of a client's connections.
type Security struct {
	// Kerberos means that servers want a ticket or a token.
	Kerberos bool
	// Protection lists the levels that are acceptable, best first.
	Protection []sasl.Protection
	// AllowSimple lets a server waive authentication, and with it all protection.
	AllowSimple bool
}

const fallbackKey = "ipc.client.fallback-to-simple-auth-allowed"

var errSimple = fmt.Errorf("the server asks for SIMPLE authentication, which %s does not allow", fallbackKey)

// ReadSecurity reads Hadoop's settings.
func ReadSecurity(settings fsconf.Settings) (Security, error) {
	protection, err := sasl.ParseProtection(settings.List("hadoop.rpc.protection"))
	if err != nil {
		return Security{}, fmt.Errorf("hadoop.rpc.protection: %w", err)
	}
	return Security{
		Kerberos:   strings.EqualFold(settings.Get("hadoop.security.authentication"), "kerberos"),
		Protection: protection, AllowSimple: settings.Bool(fallbackKey, false),
	}, nil
}

// Options returns those of a client that proves by a mechanism that it is user.
func (s Security) Options(user string, mechanism ClientMechanism) ClientOptions {
	options := ClientOptions{Mechanism: mechanism}
	if s.AllowSimple {
		options.Fallback = user
	}
	return options
}
