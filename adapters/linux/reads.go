package linux

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"bobbin/ports"
)

// readRequest is a call of [ports.Logs] or [ports.MapOutputs]. Without one of its pointers it asks for a listing.
type readRequest struct {
	Scope        ports.LogScope
	Open, Remove *ports.LogFile
	Output       *ports.MapOutput
}

// readResponse has the error too, since its kind and a partial listing would not survive the socket otherwise.
type readResponse struct {
	Logs     []ports.ContainerLogs
	Gone     bool
	Fault    string
	Absent   bool
	Hopeless bool
}

func dispatchRead(ctx context.Context, host operations, r *readRequest) (answer readResponse, file *os.File) {
	var err error
	switch {
	case r.Output != nil:
		file, err = host.OpenMapOutput(ctx, *r.Output)
	case r.Open != nil:
		file, err = host.OpenLog(ctx, r.Scope, *r.Open)
	case r.Remove != nil:
		answer.Gone, err = host.RemoveLog(ctx, r.Scope, *r.Remove)
	default:
		answer.Logs, err = host.ListLogs(ctx, r.Scope)
	}
	if err != nil {
		answer.Fault, answer.Absent = err.Error(), errors.Is(err, fs.ErrNotExist)
		_, answer.Hopeless = errors.AsType[*ports.HopelessError](err)
	}
	return answer, file
}

type absentError string

func (e absentError) Error() string { return string(e) }
func (absentError) Unwrap() error   { return fs.ErrNotExist }

func (c caller) read(ctx context.Context, r readRequest) (response, error) {
	answer, err := c(ctx, request{Read: &r})
	switch {
	case answer.Read.Absent:
		err = absentError(answer.Read.Fault)
	case answer.Read.Hopeless:
		err = &ports.HopelessError{Err: errors.New(answer.Read.Fault)}
	case answer.Read.Fault != "":
		err = errors.New(answer.Read.Fault)
	}
	return answer, err
}

func arrived(answer response, err error) (*os.File, error) {
	if err == nil && answer.file == nil {
		return nil, errors.New("the warden's file did not arrive; the node may be out of descriptors")
	}
	return answer.file, err
}

func (c caller) ListLogs(ctx context.Context, scope ports.LogScope) ([]ports.ContainerLogs, error) {
	answer, err := c.read(ctx, readRequest{Scope: scope})
	return answer.Read.Logs, err
}

func (c caller) OpenLog(ctx context.Context, scope ports.LogScope, file ports.LogFile) (*os.File, error) {
	return arrived(c.read(ctx, readRequest{Scope: scope, Open: &file}))
}

func (c caller) RemoveLog(ctx context.Context, scope ports.LogScope, file ports.LogFile) (bool, error) {
	answer, err := c.read(ctx, readRequest{Scope: scope, Remove: &file})
	return answer.Read.Gone, err
}

func (c caller) OpenMapOutput(ctx context.Context, output ports.MapOutput) (*os.File, error) {
	return arrived(c.read(ctx, readRequest{Output: &output}))
}
