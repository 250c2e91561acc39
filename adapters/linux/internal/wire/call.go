package wire

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
)

// Handler answers one request. The file that it is given is closed after it, and so is the one that it returns.
type Handler[Request, Response any] func(ctx context.Context, request Request, file *os.File) (Response, *os.File, error)

// Serve answers requests concurrently, until the other end closes. It then cancels those that
// still run, and returns the function that waits for them.
func Serve[Request, Response any](socket *os.File, handle Handler[Request, Response]) (wait func(), err error) {
	var running sync.WaitGroup
	c, err := newConn(socket)
	if err != nil {
		return running.Wait, err
	}
	defer c.socket.Close()
	all, cancelAll := context.WithCancel(context.Background())
	defer cancelAll()
	var cancels sync.Map
	for {
		var m message[Request]
		file, err := c.receive(&m)
		if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
			return running.Wait, nil
		} else if err != nil {
			return running.Wait, err
		}
		if m.Cancel {
			file.Close()
			if cancel, ok := cancels.Load(m.ID); ok {
				cancel.(context.CancelFunc)()
			}
			continue
		}
		ctx, cancel := context.WithCancel(all)
		if m.GivenUp {
			cancel()
		}
		cancels.Store(m.ID, cancel)
		running.Go(func() {
			defer cancel()
			body, result, err := handle(ctx, m.Body, file)
			cancels.Delete(m.ID)
			answer := message[Response]{ID: m.ID, Body: body}
			if err != nil {
				answer.Err = cmp.Or(err.Error(), "unknown error")
			}
			file.Close()
			// The loop above sees a broken connection.
			if err := c.send(answer, result); errors.Is(err, errUnsendable) {
				_ = c.send(message[Response]{ID: m.ID, Err: err.Error()}, nil)
			}
			result.Close()
		})
	}
}

// Client makes calls, from any number of goroutines.
type Client[Request, Response any] struct {
	conn *conn
	lost chan struct{}

	mutex   sync.Mutex
	lastID  uint64
	waiting map[uint64]chan<- answer[Response]
}

type answer[Response any] struct {
	message[Response]
	file *os.File
}

// Dial takes over one end of a [Pair].
func Dial[Request, Response any](socket *os.File) (*Client[Request, Response], error) {
	c, err := newConn(socket)
	if err != nil {
		return nil, err
	}
	client := &Client[Request, Response]{conn: c, lost: make(chan struct{}), waiting: map[uint64]chan<- answer[Response]{}}
	go client.read()
	return client, nil
}

func (c *Client[Request, Response]) read() {
	defer close(c.lost)
	defer c.Close()
	for {
		var m message[Response]
		file, err := c.conn.receive(&m)
		if err != nil {
			return
		}
		caller := c.take(m.ID)
		if caller == nil {
			file.Close()
			return
		}
		caller <- answer[Response]{m, file}
	}
}

// Call waits for the answer. When ctx ends it asks the other end to give up, and still waits: only the answer says that it has.
func (c *Client[Request, Response]) Call(ctx context.Context, request Request, file *os.File) (response Response, _ *os.File, _ error) {
	answered := make(chan answer[Response], 1)
	c.mutex.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = answered
	c.mutex.Unlock()
	defer c.take(id)
	if err := c.conn.send(message[Request]{ID: id, GivenUp: ctx.Err() != nil, Body: request}, file); errors.Is(err, errUnsendable) {
		return response, nil, err
	} else if err != nil {
		c.Close()
	}
	defer context.AfterFunc(ctx, func() { _ = c.conn.send(message[Request]{ID: id, Cancel: true}, nil) })()
	var a answer[Response]
	select {
	case a = <-answered:
	case <-c.lost:
		if len(answered) == 0 {
			return response, nil, ErrLost
		}
		a = <-answered
	}
	if a.Err != "" {
		a.file.Close()
		return response, nil, errors.New(a.Err)
	}
	return a.Body, a.file, nil
}

// take returns who waits for an answer, at most once.
func (c *Client[Request, Response]) take(id uint64) chan<- answer[Response] {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	caller := c.waiting[id]
	delete(c.waiting, id)
	return caller
}

// Lost is closed once no call can be answered any more.
func (c *Client[Request, Response]) Lost() <-chan struct{} { return c.lost }

// Close ends the connection.
func (c *Client[Request, Response]) Close() { _ = c.conn.socket.Close() }
