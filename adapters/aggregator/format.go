package aggregator

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"

	"bobbin/ports"
)

// Format is how an application's logs are packed into one file.
type Format uint8

// Hadoop's two formats.
const (
	TFile Format = iota
	Indexed
)

const bufferSize = 64 << 10

// The names of an application's ACLs.
const viewers, modifiers = "VIEW_APP", "MODIFY_APP"

// writeTo writes an aggregated log, and returns its size.
func (u *upload) writeTo(ctx context.Context, out io.Writer) (int64, error) {
	write := u.writeTFile
	if u.options.Format == Indexed {
		write = u.writeIndexed
	}
	u.saved, u.missed = nil, u.missed[:u.unlisted] // of an attempt that the store has refused
	buffered := bufio.NewWriterSize(out, bufferSize)
	size, err := write(ctx, buffered)
	return size, cmp.Or(err, buffered.Flush())
}

func (u *upload) acls() map[string]string {
	acls := map[string]string{viewers: u.Spec.Viewers, modifiers: u.Spec.Modifiers}
	maps.DeleteFunc(acls, func(_, acl string) bool { return acl == "" })
	return acls
}

// copyLog copies exactly a log's listed size, to where begin says. One that cannot be read spoils no other.
func (u *upload) copyLog(ctx context.Context, log ports.LogFile, reader *reader, begin func(name string) (io.Writer, error)) error {
	err := reader.open(ctx, log)
	if errors.Is(err, os.ErrNotExist) && u.isRolling() {
		return nil // the container has removed it
	} else if err != nil {
		u.miss(log, err)
		return context.Cause(ctx)
	}
	defer reader.close()
	name := log.Name
	if log.Stray {
		name = u.App.String() + "/" + name
	}
	to, err := begin(name)
	if err != nil {
		return err
	}
	for left := log.Size; left > 0; {
		piece := reader.next(ctx, min(left, bufferSize))
		if _, err := to.Write(piece); err != nil || ctx.Err() != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		left -= int64(len(piece))
	}
	if reader.failure != nil {
		u.miss(log, fmt.Errorf("its end is saved as zeros: %w", reader.failure))
	} else {
		u.saved = append(u.saved, log)
	}
	return nil
}
