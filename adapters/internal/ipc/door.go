package ipc

import (
	"container/list"
	"fmt"
	"net"
	"sync"

	"bobbin/adapters/internal/descriptors"
)

// mostStrangers, with [maxHandshake], bounds the memory that can be taken without credentials.
const mostStrangers = 1024

// door bounds a server's connections. A stranger is one whose handshake has not ended. That takes a real
// client milliseconds, so when there are too many the oldest is dropped, and a crowd keeps nobody out.
type door struct {
	mostStrangers, mostClients, mostPerCaller int

	mu        sync.Mutex
	strangers list.List // of net.Conn, the oldest first
	clients   int
	callers   map[string]*allowance
}

func newDoor() *door {
	share := descriptors.Share()
	return &door{mostStrangers: min(share, mostStrangers), mostClients: share, mostPerCaller: min(share/2, mostPerCaller), callers: map[string]*allowance{}}
}

// visit is one connection's place.
type visit struct {
	door      *door
	stranger  *list.Element // nil once it is a client
	caller    string
	allowance *allowance
}

func (d *door) enter(conn net.Conn) *visit {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.strangers.Len() >= d.mostStrangers {
		_ = d.strangers.Remove(d.strangers.Front()).(net.Conn).Close()
	}
	return &visit{door: d, stranger: d.strangers.PushBack(conn)}
}

// stay makes a stranger a client, if there is room for one.
func (v *visit) stay(caller string) error {
	d := v.door
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.clients >= d.mostClients {
		return fmt.Errorf("this server has %d clients already, which is an eighth of its limit of open files", d.clients)
	}
	shared := d.callers[caller]
	if shared == nil {
		shared = newAllowance()
	} else if shared.connections >= d.mostPerCaller {
		return fmt.Errorf("%.200q has %d connections to this server already", caller, shared.connections)
	}
	d.strangers.Remove(v.stranger)
	v.stranger, v.caller, v.allowance, d.callers[caller] = nil, caller, shared, shared
	d.clients++
	shared.connections++
	return nil
}

func (v *visit) leave() {
	d := v.door
	d.mu.Lock()
	defer d.mu.Unlock()
	if v.stranger != nil {
		d.strangers.Remove(v.stranger) // which does nothing if it was dropped
		return
	}
	d.clients--
	if v.allowance.connections--; v.allowance.connections == 0 {
		delete(d.callers, v.caller)
	}
}
