package pki

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// Server is what Hadoop's ssl-server.xml says.
type Server struct {
	KeyStore Store
	// KeyFile and ChainFile, unless empty, are in PEM, and take the key store's place.
	KeyFile, ChainFile string
	// KeyPassword is by default the key store's.
	KeyPassword string
	// TrustStore, unless its path is empty, vouches for clients, each of which must then show a certificate.
	TrustStore Store
	// Reload is how old the stores may be at a handshake. With zero they are read once.
	Reload time.Duration
	Policy Policy
}

// Store is a file in JKS or PKCS #12.
type Store struct{ Path, Password string }

// ReadFile returns a store's content, which the caller's own account may not be able to open.
type ReadFile func(ctx context.Context, path string) ([]byte, error)

// Config reads the stores. If a later reading fails, the last good one stays in force and complain is told.
func (s Server) Config(ctx context.Context, read ReadFile, complain func(error)) (*tls.Config, error) {
	first, err := s.load(ctx, read)
	if err != nil || s.Reload <= 0 {
		return first, err
	}
	var (
		current   atomic.Pointer[tls.Config]
		reloading sync.Mutex
		loaded    = time.Now()
	)
	current.Store(first)
	return &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		if !reloading.TryLock() { // a slow disk holds up one handshake
			return current.Load(), nil
		}
		defer reloading.Unlock()
		if time.Since(loaded) >= s.Reload {
			if fresh, err := s.load(hello.Context(), read); err == nil {
				current.Store(fresh)
			} else {
				complain(err)
			}
			loaded = time.Now()
		}
		return current.Load(), nil
	}}, nil
}

func (s Server) load(ctx context.Context, read ReadFile) (*tls.Config, error) {
	config, err := s.Policy.config()
	if err != nil {
		return nil, err
	}
	load := s.fromKeyStore
	if s.KeyFile != "" {
		load = s.fromPEM
	}
	if config.Certificates, err = load(ctx, read); err != nil {
		return nil, err
	}
	if s.TrustStore.Path != "" {
		config.ClientAuth = tls.RequireAndVerifyClientCert
		if config.ClientCAs, err = s.TrustStore.pool(ctx, read); err != nil {
			return nil, fmt.Errorf("the trust store %s: %w", s.TrustStore.Path, err)
		}
	}
	return config, nil
}

func (s Server) fromKeyStore(ctx context.Context, read ReadFile) (all []tls.Certificate, err error) {
	content, err := read(ctx, s.KeyStore.Path)
	if err == nil {
		all, err = identities(content, s.KeyStore.Password, cmp.Or(s.KeyPassword, s.KeyStore.Password))
	}
	if err != nil {
		return nil, fmt.Errorf("the key store %s: %w", s.KeyStore.Path, err)
	}
	return all, nil
}

func (s Server) fromPEM(ctx context.Context, read ReadFile) (_ []tls.Certificate, err error) {
	var identity tls.Certificate
	key, keyErr := read(ctx, s.KeyFile)
	chain, chainErr := read(ctx, s.ChainFile)
	if err = errors.Join(keyErr, chainErr); err == nil {
		identity, err = tls.X509KeyPair(chain, key)
	}
	if err != nil {
		return nil, fmt.Errorf("the key %s with the chain %s: %w", s.KeyFile, s.ChainFile, err)
	}
	return []tls.Certificate{identity}, nil
}

func (s Store) pool(ctx context.Context, read ReadFile) (*x509.CertPool, error) {
	content, err := read(ctx, s.Path)
	if err != nil {
		return nil, err
	}
	trusted, err := Authorities(content, s.Password)
	pool := x509.NewCertPool()
	for _, der := range trusted {
		certificate, err := x509.ParseCertificate(der)
		if err != nil {
			return nil, err
		}
		pool.AddCert(certificate)
	}
	return pool, err
}
