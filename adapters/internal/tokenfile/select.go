package tokenfile

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"strings"
)

// Service says which tokens a file system takes.
type Service struct {
	Kind string
	// Logical is what the tokens of a name service call it, such as ha-hdfs:NAME.
	Logical string
	// Addresses are its servers, as host:port.
	Addresses []string
}

// missingError is final, unlike a token for another name, which a failed look-up may explain.
type missingError string

func (e missingError) Error() string { return string(e) }
func (missingError) Unwrap() error   { return fs.ErrPermission }

// Select returns the service's tokens in the order of the files, without repeats. It fails if there is none,
// and with [fs.ErrPermission] if none is even of its kind.
//
// A client writes a server's address or its name, by its own hadoop.security.token.service.use_ip. Both are taken.
func (s Service) Select(ctx context.Context, files [][]byte) ([]Token, error) {
	var ofKind []Token
	for _, file := range files {
		tokens, err := Parse(file)
		if err != nil {
			return nil, err
		}
		for _, token := range tokens {
			isRepeat := slices.ContainsFunc(ofKind, func(t Token) bool { return t.Service == token.Service && bytes.Equal(t.Identifier, token.Identifier) })
			if token.Kind == s.Kind && !isRepeat {
				ofKind = append(ofKind, token)
			}
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(ofKind), func(t Token) bool {
		return t.Service != s.Logical && !slices.ContainsFunc(s.Addresses, func(address string) bool { return SameServer(ctx, t.Service, address) })
	})
	if len(chosen) > 0 {
		return chosen, nil
	}
	wanted := fmt.Sprintf("the application has no %s token for %s", strings.TrimSuffix(s.Kind, "_TOKEN"), strings.Join(s.Addresses, " or "))
	if len(ofKind) == 0 {
		return nil, missingError(wanted)
	}
	return nil, fmt.Errorf("%s, only for %.100q", wanted, ofKind[0].Service)
}

// SameServer reports whether two host:port addresses have one port, and hosts with an address in common.
func SameServer(ctx context.Context, a, b string) bool {
	hostA, portA, errA := net.SplitHostPort(a)
	hostB, portB, errB := net.SplitHostPort(b)
	if errA != nil || errB != nil || portA != portB {
		return false
	}
	if strings.EqualFold(hostA, hostB) {
		return true
	}
	ofA, _ := net.DefaultResolver.LookupHost(ctx, hostA)
	ofB, _ := net.DefaultResolver.LookupHost(ctx, hostB)
	return slices.ContainsFunc(ofA, func(address string) bool { return slices.Contains(ofB, address) })
}
