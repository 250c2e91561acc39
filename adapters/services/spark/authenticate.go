package spark

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"

	"bobbin/adapters/internal/sasl"
	"bobbin/adapters/services/spark/internal/crypt"
	"bobbin/adapters/services/spark/internal/wire"
)

// proof is how far a client has got in showing that it has an application's secret. That binds the connection to the application.
type proof struct {
	app  string
	sasl *sasl.DigestServer
	done bool
}

var errNoProof = wire.IllegalState.Errorf("Expected SaslMessage, received something else (maybe your client does not have SASL enabled?)")

func (c *session) mustAuthenticate() bool {
	return !c.proof.done && (c.options.Authenticate || c.proof.sasl != nil)
}

// failed tells a client no more than Spark does, and the log the cause.
func failed(app string, cause error) error {
	return lastWordError{fmt.Errorf("%w Its claim to %.100q: %w", wire.IllegalArgument.Errorf("Authentication failed."), app, cause)}
}

func (c *session) authenticate(frame wire.Frame, step any) error {
	if share, isAES := step.(wire.KeyShare); isAES {
		return c.agreeOnKeys(frame, share)
	}
	token := step.(wire.SASLToken)
	if c.proof.sasl == nil {
		return c.beginSASL(frame, token.App)
	}
	reply, _, err := c.proof.sasl.Step(token.Token)
	if err != nil {
		return failed(c.proof.app, err)
	}
	layer := c.proof.sasl.Layer()
	c.proof = proof{app: c.proof.app, done: true}
	c.letIn()
	if err := c.link.Send(frame.Success(reply)); err != nil || layer == nil {
		return err
	}
	return c.link.Protect(func(in *bufio.Reader) (crypt.Layer, error) { return crypt.OverSASL(in, layer), nil })
}

func (c *session) secretOf(name string) ([]byte, error) {
	app, err := c.application(name)
	switch {
	case errors.Is(err, errNoApplication):
		return nil, failed(name, err)
	case err == nil && len(app.secret) == 0:
		return nil, failed(name, errors.New("that has brought no secret"))
	default:
		return app.secret, err
	}
}

func (c *session) beginSASL(frame wire.Frame, app string) error {
	if c.options.RefuseSASL {
		return lastWordError{wire.IllegalArgument.Errorf("Unknown challenge message.\nThis node takes only spark.network.crypto.enabled=true.")}
	}
	secret, err := c.secretOf(app)
	if err != nil {
		return err
	}
	c.proof = proof{app: app, sasl: crypt.NewSASL(secret, c.options.DemandPrivacy)}
	return c.link.Send(frame.Success(c.proof.sasl.Challenge()))
}

// agreeOnKeys lets the client in only once it has used the keys, since its share may be a replay.
func (c *session) agreeOnKeys(frame wire.Frame, theirs wire.KeyShare) error {
	secret, err := c.secretOf(theirs.App)
	if err != nil {
		return err
	}
	ours, agreement, err := crypt.Answer(theirs, secret)
	if err != nil {
		return failed(theirs.App, err)
	}
	if err := c.link.Send(frame.Success(ours.Bytes())); err != nil {
		return err
	}
	return c.link.Protect(func(in *bufio.Reader) (crypt.Layer, error) {
		layer, used, err := agreement.Begin(in)
		if err != nil {
			return nil, err
		}
		wanted := crypt.Suite{Version: cmp.Or(c.options.AESVersion, used.Version), Cipher: cmp.Or(c.options.AESCipher, used.Cipher)}
		if used != wanted {
			return nil, fmt.Errorf("%s encrypts by %s, and this node's settings demand %s", theirs.App, used, wanted)
		}
		c.proof = proof{app: theirs.App, done: true}
		c.letIn()
		return layer, nil
	})
}
