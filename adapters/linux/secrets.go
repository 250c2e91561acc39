package linux

import "context"

// Secrets reads keytabs and key stores for a node that cannot, since they may be root's.
type Secrets interface {
	// ReadSecret returns what is now in one of the files that [Config].SecretFiles names, by that very path.
	ReadSecret(ctx context.Context, path string) ([]byte, error)
}

func (c caller) ReadSecret(ctx context.Context, path string) ([]byte, error) {
	answer, err := c(ctx, request{SecretFile: path})
	return answer.Secret, err
}
