package wire

// The first byte of the messages by which a client authenticates.
const (
	saslTag     = 0xEA
	keyShareTag = 0xFB
)

// SASLToken is a client's step in SASL. The server's steps go bare.
type SASLToken struct {
	App   string
	Token []byte
}

// KeyShare is either side's message in the AES handshake: its public key, sealed under the application's secret.
type KeyShare struct {
	App          string
	Salt, Sealed []byte
}

// ParseHandshake returns a [SASLToken] or a [KeyShare], or nil if the body of an RPCRequest is neither.
func ParseHandshake(body []byte) (step any, _ error) {
	switch d := (decoder{rest: body}); d.byte() {
	case saslTag:
		step = SASLToken{App: d.string(), Token: d.bytes()}
		return step, d.err
	case keyShareTag:
		step = KeyShare{App: d.string(), Salt: d.bytes(), Sealed: d.bytes()}
		return step, d.err
	default:
		return nil, nil
	}
}

// Bytes returns the message.
func (k KeyShare) Bytes() []byte {
	return appendField(appendField(appendField([]byte{keyShareTag}, k.App), k.Salt), k.Sealed)
}
