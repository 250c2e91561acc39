package pki

import (
	"crypto/tls"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Policy narrows what a server negotiates. The zero value allows TLS 1.2 and 1.3, with the cipher suites that Go deems safe.
type Policy struct {
	// Protocols are Java's names, such as TLSv1.2.
	Protocols []string
	// Include and Exclude are names of cipher suites, or regular expressions for them.
	Include, Exclude []string
}

// Check fails if no connection could be made under the policy.
func (p Policy) Check() error {
	_, err := p.config()
	return err
}

func (p Policy) config() (*tls.Config, error) {
	include, includeErr := anyOf(p.Include)
	exclude, excludeErr := anyOf(p.Exclude)
	if err := errors.Join(includeErr, excludeErr); err != nil {
		return nil, fmt.Errorf("a list of cipher suites: %w", err)
	}
	allows := func(protocol string) bool { return len(p.Protocols) == 0 || slices.Contains(p.Protocols, protocol) }
	config, with13 := &tls.Config{MinVersion: tls.VersionTLS13, MaxVersion: tls.VersionTLS13}, allows("TLSv1.3")
	for _, suite := range tls.CipherSuites() {
		wanted := (len(p.Include) == 0 || include.MatchString(suite.Name)) && !exclude.MatchString(suite.Name)
		if slices.Contains(suite.SupportedVersions, tls.VersionTLS13) {
			with13 = with13 && wanted // Go cannot leave out only some of these
		} else if wanted && allows("TLSv1.2") {
			config.MinVersion, config.CipherSuites = tls.VersionTLS12, append(config.CipherSuites, suite.ID)
		}
	}
	if !with13 {
		config.MaxVersion = tls.VersionTLS12
	}
	if config.MinVersion > config.MaxVersion {
		return nil, errors.New("nothing is left to negotiate: allow TLSv1.2 with an ECDHE cipher suite, or TLSv1.3 with all three of its own")
	}
	return config, nil
}

func anyOf(patterns []string) (*regexp.Regexp, error) {
	return regexp.Compile("^(?:" + strings.Join(patterns, "|") + ")$")
}
