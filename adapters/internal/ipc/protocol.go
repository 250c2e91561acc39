// Package ipc is a client and a server for Hadoop RPC, version 9, with protobuf payloads.
//
// A connection opens with a preamble, an optional SASL negotiation and a connection
// context. Calls then travel as frames, and are answered in any order.
package ipc

import (
	"errors"
	"fmt"
	"strings"

	"bobbin/adapters/internal/pb"
)

// The preamble is the magic, the version, a service class and one of the auth bytes.
const (
	magic        = "hrpc"
	wireVersion  = 9
	preambleSize = len(magic) + 3

	authNone = 0
	authSASL = 256 + callSASL
)

// Frames that are not calls have negative ids.
const (
	callFailure = -1
	callContext = -3
	callPing    = -4
	callSASL    = -33
)

// Protocol names a set of methods as Java does.
type Protocol struct {
	Name    string
	Version uint64
}

// RemoteError is an exception on the wire. A Java client instantiates the class.
type RemoteError struct {
	Class   string
	Message string

	code pb.RPCResponseHeader_RPCErrorCode
}

// Error returns the exception as Java prints it.
func (e *RemoteError) Error() string { return e.Class + ": " + e.Message }

// Named reports whether the exception's class has this name, without its package.
func (e *RemoteError) Named(class string) bool {
	return strings.HasSuffix(e.Class, "."+class) || strings.HasSuffix(e.Class, "$"+class)
}

// Reason returns the message without Java's stack.
func (e *RemoteError) Reason() string {
	line, _, _ := strings.Cut(e.Message, "\n")
	return line
}

// fault is a kind of [RemoteError] that the RPC layer raises itself.
type fault struct {
	class string
	code  pb.RPCResponseHeader_RPCErrorCode
}

var (
	failedCall      = fault{"java.io.IOException", pb.RPCResponseHeader_ERROR_APPLICATION}
	noSuchMethod    = fault{"org.apache.hadoop.ipc.RpcNoSuchMethodException", pb.RPCResponseHeader_ERROR_NO_SUCH_METHOD}
	noSuchProtocol  = fault{"org.apache.hadoop.ipc.RpcNoSuchProtocolException", pb.RPCResponseHeader_ERROR_NO_SUCH_PROTOCOL}
	otherVersion    = fault{"org.apache.hadoop.ipc.RPC$VersionMismatch", pb.RPCResponseHeader_ERROR_RPC_VERSION_MISMATCH}
	otherWire       = fault{"org.apache.hadoop.ipc.RPC$VersionMismatch", pb.RPCResponseHeader_FATAL_VERSION_MISMATCH}
	brokenStream    = fault{"org.apache.hadoop.ipc.RpcServerException", pb.RPCResponseHeader_FATAL_INVALID_RPC_HEADER}
	accessDenied    = fault{"org.apache.hadoop.security.AccessControlException", pb.RPCResponseHeader_FATAL_UNAUTHORIZED}
	unauthenticated = fault{"javax.security.sasl.SaslException", pb.RPCResponseHeader_FATAL_UNAUTHORIZED}
)

func (f fault) errorf(format string, args ...any) *RemoteError {
	return &RemoteError{Class: f.class, Message: fmt.Sprintf(format, args...), code: f.code}
}

// from returns err as an exception of this kind. One that has a class or code already keeps it.
func (f fault) from(err error) *RemoteError {
	known, ok := errors.AsType[*RemoteError](err)
	switch {
	case !ok:
		return f.errorf("%v", err)
	case known.code == 0:
		return &RemoteError{Class: known.Class, Message: known.Message, code: f.code}
	default:
		return known
	}
}
