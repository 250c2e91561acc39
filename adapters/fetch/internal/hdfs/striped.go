package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io"

	"bobbin/adapters/fetch/internal/source"
)

// Decoder opens an hdfs: file over WebHDFS, where a DataNode puts its stripes together.
// With guarded set, the bytes may not travel unprotected.
type Decoder func(ctx context.Context, request source.Request, guarded bool) (source.Node, error)

func (n *node) readStriped(p []byte) (count int, err error) {
	if n.decoded == nil {
		if n.decoded, err = n.openDecoded(); err != nil {
			return 0, fmt.Errorf("the file is erasure-coded, so it is read over WebHDFS: %w", err)
		}
	}
	return n.decoded.Read(p)
}

func (n *node) stripedFrom(ctx context.Context, offset int64) (io.ReadCloser, error) {
	decoded, err := n.openDecoded()
	if err != nil {
		return nil, err
	}
	defer decoded.Close()
	return decoded.From(ctx, offset)
}

func (n *node) openDecoded() (source.Node, error) {
	decoded, err := n.decode(n.path)
	if err != nil {
		return nil, err
	}
	numbered, ok := decoded.(interface{ FileID() uint64 })
	if !ok || numbered.FileID() != n.info.ID || !decoded.Info().ModTime().Equal(n.info.ModTime()) {
		decoded.Close()
		return nil, errors.New("another file is there: the source changed, or the web address is another cluster's")
	}
	return decoded, nil
}
