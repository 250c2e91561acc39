package aggregator

import (
	"cmp"
	"context"
	"io"

	"github.com/klauspost/compress/zlib"

	"bobbin/adapters/aggregator/internal/ifile"
	"bobbin/adapters/aggregator/internal/tfile"
	"bobbin/ports"
)

type counter struct {
	to    io.Writer
	count int64
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.to.Write(p)
	c.count += int64(n)
	return n, err
}

// indexedWriter streams logs, and keeps only their index.
type indexedWriter struct {
	out      counter
	deflater *zlib.Writer // nil without compression
	index    ifile.Index
}

// writeIndexed writes a whole file even for a rolling upload, as Hadoop's node does where a store cannot append.
func (u *upload) writeIndexed(ctx context.Context, out io.Writer) (int64, error) {
	w := indexedWriter{out: counter{to: out}, index: ifile.Index{
		User: u.Tenant.User, Node: u.options.Node, ACLs: u.acls(), Compression: "none", Uploaded: u.options.clock.Now(),
	}}
	if u.options.Compress {
		w.deflater, w.index.Compression = zlib.NewWriter(nil), "gz"
	}
	_, err := w.out.Write(ifile.Mark(u.App.String()))
	reader := u.newReader()
	for _, container := range u.chosen {
		for _, log := range container.Files {
			if err == nil {
				err = w.add(ctx, u, log, reader)
			}
		}
	}
	if err == nil {
		_, err = w.out.Write(w.index.Trailer(u.App.String(), u.options.nodeName()))
	}
	return w.out.count, err
}

func (w *indexedWriter) add(ctx context.Context, u *upload, log ports.LogFile, reader *reader) error {
	entry := ifile.Log{Container: log.Container.String(), Modified: log.Modified, Size: log.Size, Offset: w.out.count}
	err := u.copyLog(ctx, log, reader, func(name string) (io.Writer, error) {
		if entry.Name = name; w.deflater == nil {
			return &w.out, nil
		}
		w.deflater.Reset(&w.out)
		return w.deflater, nil
	})
	if entry.Name == "" {
		return err
	}
	if w.deflater != nil {
		err = cmp.Or(err, w.deflater.Close())
	}
	entry.Stored = w.out.count - entry.Offset
	w.index.Logs = append(w.index.Logs, entry)
	return err
}

func (s *search) readIndexed(file savedFile) error {
	s.decoding.Lock()
	index, err := ifile.Read(file, file.Size(), s.Container.App().String(), s.Container.String())
	s.decoding.Unlock()
	if err == nil {
		err = s.admit(index.ACLs[viewers])
	}
	for _, log := range index.Logs {
		if err == nil {
			content := &lazyReader{open: func() (io.Reader, error) {
				return tfile.Inflate(io.NewSectionReader(file, log.Offset, log.Stored), index.Compression)
			}}
			err = s.visit(ports.SavedLog{Name: log.Name, Size: log.Size, Modified: log.Modified, File: file.Name()}, io.LimitReader(content, log.Size))
		}
	}
	return err
}

// lazyReader lets a listing read nothing but the index.
type lazyReader struct {
	open func() (io.Reader, error)
	from io.Reader
}

func (l *lazyReader) Read(p []byte) (int, error) {
	if l.from == nil {
		from, err := l.open()
		if err != nil {
			return 0, err
		}
		l.from = from
	}
	return l.from.Read(p)
}
