package archive

import (
	"io"
	"sync"
)

// chunksAhead of [bufferSize] outlast a run of small files, or of large ones, so that neither side has to wait for the other.
const chunksAhead = 32

// ahead is a stream that another goroutine reads, so that downloading and inflating go on while files are made.
type ahead struct {
	ready   chan chunk
	spare   chan []byte
	stopped chan struct{}
	reading sync.WaitGroup
	current chunk
}

// chunk is part of the stream. The last has an error, which is [io.EOF] unless the stream has failed.
type chunk struct {
	buffer, unread []byte
	err            error
}

// readAhead has source to itself until stop returns.
func readAhead(source io.Reader) *ahead {
	a := &ahead{ready: make(chan chunk, chunksAhead), spare: make(chan []byte, chunksAhead), stopped: make(chan struct{})}
	a.reading.Go(func() { a.take(source) })
	return a
}

// WithAhead lends use a stream that has what another goroutine reads from source.
func WithAhead(source io.Reader, use func(io.Reader) error) error {
	a := readAhead(source)
	defer a.stop()
	return use(a)
}

func (a *ahead) take(source io.Reader) {
	for {
		var c chunk
		select {
		case <-a.stopped:
			return
		case c.buffer = <-a.spare:
		default:
			c.buffer = make([]byte, bufferSize)
		}
		c.fill(source)
		select {
		case <-a.stopped:
			return
		case a.ready <- c:
		}
		if c.err != nil {
			return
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

// Read returns the stream's last error again and again.
func (a *ahead) Read(p []byte) (int, error) {
	for len(a.current.unread) == 0 {
		if a.current.err != nil {
			return 0, a.current.err
		}
		a.recycle(a.current.buffer)
		a.current = <-a.ready
	}
	length := copy(p, a.current.unread)
	a.current.unread = a.current.unread[length:]
	return length, nil
}

func (a *ahead) recycle(buffer []byte) {
	if buffer != nil {
		select {
		case a.spare <- buffer:
		default:
		}
	}
}

func (a *ahead) stop() {
	close(a.stopped)
	a.reading.Wait()
}
