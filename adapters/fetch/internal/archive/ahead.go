package archive

import (
	"errors"
	"io"
	"sync"
)

const (
	aheadPieces    = 16
	aheadPieceSize = 32 << 10 // as much as inflating yields at once
)

// ahead reads on another goroutine, so that inflating goes on while files are made.
type ahead struct {
	filled  chan []byte // closed once err is set
	empty   chan []byte
	stopped chan struct{}
	reading sync.WaitGroup
	err     error

	piece, rest []byte
}

// readAhead has source to itself until stop returns.
func readAhead(source io.Reader) *ahead {
	a := &ahead{filled: make(chan []byte, aheadPieces), empty: make(chan []byte, aheadPieces), stopped: make(chan struct{})}
	for range aheadPieces {
		a.empty <- make([]byte, aheadPieceSize)
	}
	a.reading.Go(func() {
		defer close(a.filled)
		for a.err == nil {
			select {
			case <-a.stopped:
				a.err = io.ErrClosedPipe
			case piece := <-a.empty:
				var n int
				n, a.err = source.Read(piece[:cap(piece)])
				a.filled <- piece[:n]
			}
		}
	})
	return a
}

func (a *ahead) Read(p []byte) (int, error) {
	for len(a.rest) == 0 {
		if a.piece != nil {
			a.empty <- a.piece
		}
		var more bool
		a.piece, more = <-a.filled
		if !more {
			return 0, a.err
		}
		a.rest = a.piece
	}
	n := copy(p, a.rest)
	a.rest = a.rest[n:]
	return n, nil
}

// isSound reports whether the source can give more, or has come to its proper end. It may drop a byte.
func (a *ahead) isSound() bool {
	_, err := a.Read(make([]byte, 1))
	return err == nil || errors.Is(err, io.EOF)
}

func (a *ahead) stop() {
	close(a.stopped)
	a.reading.Wait()
}
