package spark

import (
	"container/list"
	"context"
	"net"
	"sync"
)

// door bounds the connections. A stranger is one that has not been let in to any application yet, which takes a real client milliseconds.
// When the door is full it drops the oldest stranger, or else the client that has asked for nothing the longest. Spark connects again.
type door struct {
	most int

	mutex              sync.Mutex
	strangers, clients list.List // of *visit, the stalest first
}

func newDoor(most int) *door { return &door{most: most} }

// visit is one connection's place. Its context ends, and its socket closes, when it loses that.
type visit struct {
	door   *door
	socket net.Conn
	ctx    context.Context
	drop   context.CancelFunc

	// queue is nil once the place is lost.
	queue *list.List
	place *list.Element
}

func (d *door) enter(ctx context.Context, socket net.Conn) *visit {
	v := &visit{door: d, socket: socket, queue: &d.strangers}
	v.ctx, v.drop = context.WithCancel(ctx)
	context.AfterFunc(v.ctx, func() { socket.Close() })
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.strangers.Len()+d.clients.Len() >= d.most {
		d.stalest().vacate()
	}
	v.place = d.strangers.PushBack(v)
	return v
}

// stalest leaves strangers an eighth of the places, or else each would drop the one before it in the middle of its handshake.
func (d *door) stalest() *visit {
	if d.strangers.Len() > d.most/8 {
		return d.strangers.Front().Value.(*visit)
	}
	return d.clients.Front().Value.(*visit)
}

// renew makes the visitor the freshest client.
func (v *visit) renew() {
	d := v.door
	d.mutex.Lock()
	defer d.mutex.Unlock()
	switch v.queue {
	case &d.clients:
		d.clients.MoveToBack(v.place)
	case &d.strangers:
		d.strangers.Remove(v.place)
		v.queue, v.place = &d.clients, d.clients.PushBack(v)
	}
}

func (v *visit) leave() {
	v.door.mutex.Lock()
	defer v.door.mutex.Unlock()
	v.vacate()
}

func (v *visit) vacate() {
	if v.queue != nil {
		v.queue.Remove(v.place)
		v.queue = nil
		v.drop()
	}
}
