package archive

import (
	"errors"
	"io"
	"iter"
	"slices"
	"sync"
)

// chunksAhead of [bufferSize] outlast a run of small files, or of large ones, so that neither side has to wait for the other.
const chunksAhead = 32

// ahead has streams that another goroutine reads in turn, so that downloading and inflating go on while files are made.
type ahead struct {
	ready   chan chunk
	spare   chan []byte
	stopped chan struct{}
	reading sync.WaitGroup
	current chunk
}

// chunk is part of a stream. The last has an error, which is [io.EOF] unless the stream has failed.
type chunk struct {
	buffer, unread []byte
	err            error
}

// readAhead has source to itself until stop returns.
func readAhead(source io.Reader) *ahead { return readEachAhead(slices.Values([]io.Reader{source})) }

// WithAhead lends use a stream that has what another goroutine reads from source.
func WithAhead(source io.Reader, use func(io.Reader) error) error {
	a := readAhead(source)
	defer a.stop()
	return use(a)
}

func readEachAhead(sources iter.Seq[io.Reader]) *ahead {
	a := &ahead{ready: make(chan chunk, chunksAhead), spare: make(chan []byte, chunksAhead), stopped: make(chan struct{})}
	a.reading.Go(func() {
		for source := range sources {
			if !a.take(source) {
				return
			}
		}
	})
	return a
}

// take reports whether it has read a stream to its sound end.
func (a *ahead) take(source io.Reader) bool {
	for {
		var c chunk
		select {
		case <-a.stopped:
			return false
		case c.buffer = <-a.spare:
		default:
			c.buffer = make([]byte, bufferSize)
		}
		c.fill(source)
		select {
		case <-a.stopped:
			return false
		case a.ready <- c:
		}
		if c.err != nil {
			return errors.Is(c.err, io.EOF)
		}
	}
}

func (c *chunk) fill(source io.Reader) {
	for len(c.unread) < len(c.buffer)/2 && c.err == nil {
		var more int
		more, c.err = source.Read(c.buffer[len(c.unread):])
		c.unread = c.buffer[:len(c.unread)+more]
	}
}

// Read returns the stream's last error again and again, until next is called.
func (a *ahead) Read(p []byte) (int, error) {
	for len(a.current.unread) == 0 {
		if a.current.err != nil {
			return 0, a.current.err
		}
		a.next()
		a.current = <-a.ready
	}
	length := copy(p, a.current.unread)
	a.current.unread = a.current.unread[length:]
	return length, nil
}

// next goes on to the following stream, after one has been read to its sound end.
func (a *ahead) next() {
	if a.current.buffer != nil {
		select {
		case a.spare <- a.current.buffer:
		default:
		}
	}
	a.current = chunk{}
}

func (a *ahead) stop() {
	close(a.stopped)
	a.reading.Wait()
}
