package fetch

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"path"
	"slices"
	"strings"

	"bobbin/adapters/fetch/internal/archive"
	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/fetch/internal/tree"
	"bobbin/domain"
)

// digest sums a file up as it is read.
type digest struct {
	source.Node
	sum     hash.Hash
	size    int64
	known   []domain.Content
	skipped bool
}

func newDigest(file source.Node, form string, known []domain.Content) *digest {
	d := &digest{Node: file, sum: sha256.New(), known: known}
	fmt.Fprintf(d.sum, "%q", form)
	return d
}

// form has all that decides, besides its bytes, what becomes of a source. Of an archive's name that is only the suffix.
func (l layout) form(s domain.Source) string {
	if l.unpack == nil || keepsJar(s) {
		return path.Join(string(s.Type), l.name) + "/" + s.Pattern
	}
	return strings.ToLower(path.Ext(l.name))
}

func (d *digest) Read(p []byte) (int, error) {
	n, err := d.Node.Read(p)
	d.sum.Write(p[:n])
	d.size += int64(n)
	return n, err
}

func (d *digest) content() domain.Content {
	return domain.Content{Size: d.size, Digest: hex.EncodeToString(d.sum.Sum(nil))}
}

// mayBeKnown spares most new archives the wait for their last byte, before the first is unpacked.
func (d *digest) mayBeKnown() bool {
	size := d.Info().Size()
	return slices.ContainsFunc(d.known, func(known domain.Content) bool { return known.Size == size || size == source.UnknownSize })
}

func (l layout) extractUnlessKnown(w *tree.Writer, node source.Node) error {
	return archive.WithAhead(source.NewContent(node, w.Progress), func(downloaded io.Reader) error {
		spool, err := w.Spool(downloaded, node.Info().Size())
		if err != nil {
			return err
		}
		defer func() { _ = spool.Close() }()
		if err := spool.Wait(); err != nil {
			return err
		}
		if l.digest.skipped = slices.Contains(l.digest.known, l.digest.content()); l.digest.skipped {
			return nil
		}
		return l.extract(w, archive.Input{Content: spool, Size: spool.Size()})
	})
}
