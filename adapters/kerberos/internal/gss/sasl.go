package gss

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"bobbin/adapters/internal/sasl"
)

// receiveBuffer is the JDK's own default.
const receiveBuffer = 64 << 10

var protectionBits = map[sasl.Protection]byte{sasl.Authentication: 1, sasl.Integrity: 2, sasl.Privacy: 4}

// Exchange is a client's side of SASL's GSSAPI mechanism.
type Exchange struct {
	initiator *Initiator
	preferred []sasl.Protection

	begun   bool
	context *Context
	layer   sasl.Layer
}

// NewExchange returns an exchange that picks the first of the levels that the server offers.
func NewExchange(initiator *Initiator, preferred []sasl.Protection) *Exchange {
	return &Exchange{initiator: initiator, preferred: preferred}
}

// Step implements [sasl.Exchange]. Its last step has a reply, too.
func (e *Exchange) Step(received []byte) (reply []byte, done bool, err error) {
	switch {
	case !e.begun:
		e.begun = true
		return e.initiator.Token, false, nil
	case e.context == nil:
		e.context, err = e.initiator.Finish(received)
		return nil, false, err
	default:
		reply, err = e.agree(received)
		return reply, err == nil, err
	}
}

// agree answers the server's signed offer: a byte of levels, and three of its buffer's size.
func (e *Exchange) agree(received []byte) ([]byte, error) {
	offer, _, err := e.context.Unwrap(received)
	if err != nil {
		return nil, err
	}
	if len(offer) != 4 {
		return nil, errors.New("the server's offer of protection is malformed")
	}
	choice := slices.IndexFunc(e.preferred, func(level sasl.Protection) bool { return offer[0]&protectionBits[level] != 0 })
	if choice < 0 {
		return nil, fmt.Errorf("the server offers no protection among %v", e.preferred)
	}
	level, answer := e.preferred[choice], make([]byte, 4)
	if level != sasl.Authentication {
		room := int(binary.BigEndian.Uint32(offer)&0xffffff) - maxOverhead
		if room <= 0 {
			return nil, errors.New("the server's buffer is too small for any message")
		}
		e.layer = layer{context: e.context, sealed: level == sasl.Privacy, maxMessage: room}
		binary.BigEndian.PutUint32(answer, receiveBuffer)
	}
	answer[0] = protectionBits[level]
	return e.context.Wrap(answer, false)
}

// Layer implements [sasl.Exchange].
func (e *Exchange) Layer() sasl.Layer { return e.layer }

type layer struct {
	context    *Context
	sealed     bool
	maxMessage int
}

func (l layer) MaxMessage() int { return l.maxMessage }

func (l layer) Wrap(message []byte) ([]byte, error) { return l.context.Wrap(message, l.sealed) }

func (l layer) Unwrap(wrapped []byte) ([]byte, error) {
	message, sealed, err := l.context.Unwrap(wrapped)
	if err == nil && l.sealed && !sealed {
		return nil, errors.New("the server sent a message in the clear, though privacy was agreed")
	}
	return message, err
}
