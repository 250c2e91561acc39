package shape

import (
	"errors"
	"fmt"

	"github.com/cilium/ebpf"
	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/bpf"
)

// The numbers are Hadoop's, so that its operators' tc commands still work.
const (
	major = 0x42

	rootClass       = 1
	defaultClass    = 2
	containersClass = 3
	firstOwnClass   = 4
)

func handle(minor uint16) uint32 { return netlink.MakeHandle(major, minor) }

// qdisc is the root of an interface's outbound queues. It is an owner's if its filter has that name.
type qdisc struct {
	link  netlink.Link
	owner string
}

func (q qdisc) htb() *netlink.Htb {
	htb := netlink.NewHtb(netlink.QdiscAttrs{LinkIndex: q.link.Attrs().Index, Handle: handle(0), Parent: netlink.HANDLE_ROOT})
	htb.Defcls = defaultClass
	return htb
}

// ownFilter returns nil if the owner has none here.
func (q qdisc) ownFilter() (*netlink.BpfFilter, error) {
	filters, err := consistently(func() ([]netlink.Filter, error) { return netlink.FilterList(q.link, handle(0)) })
	for _, filter := range filters {
		if own, ok := filter.(*netlink.BpfFilter); ok && own.Name == q.owner {
			return own, nil
		}
	}
	return nil, err
}

// claim returns the table of classes, after installing the qdisc if the interface has only the kernel's default.
func (q qdisc) claim() (*ebpf.Map, error) {
	if filter, err := q.ownFilter(); err != nil {
		return nil, err
	} else if filter != nil {
		return tableOf(filter.Id)
	}
	if err := q.checkVacant(); err != nil {
		return nil, err
	}
	var program *ebpf.Program
	var table *ebpf.Map
	err := bpf.WithMemory(func() (err error) {
		program, table, err = newClassifier()
		return err
	})
	if err != nil {
		return nil, err
	}
	defer program.Close()
	if err := netlink.QdiscAdd(q.htb()); err != nil { // unlike a replace, this fails if someone has been quicker
		table.Close()
		return nil, fmt.Errorf("add an HTB qdisc, which needs the kernel's sch_htb: %w", err)
	}
	err = netlink.FilterAdd(&netlink.BpfFilter{
		FilterAttrs: netlink.FilterAttrs{LinkIndex: q.link.Attrs().Index, Parent: handle(0), Handle: 1, Priority: 1, Protocol: unix.ETH_P_ALL},
		Fd:          program.FD(), Name: q.owner,
	})
	if err != nil {
		table.Close()
		return nil, errors.Join(fmt.Errorf("add a BPF filter, which needs the kernel's cls_bpf: %w", err), netlink.QdiscDel(q.htb()))
	}
	return table, nil
}

// checkVacant goes by the handles, since what the kernel attaches by itself has none.
func (q qdisc) checkVacant() error {
	all, err := consistently(func() ([]netlink.Qdisc, error) { return netlink.QdiscList(q.link) })
	for _, other := range all {
		if a := other.Attrs(); a.Handle != 0 && a.Parent != netlink.HANDLE_INGRESS {
			number, _ := netlink.MajorMinor(a.Handle)
			return fmt.Errorf("it has a qdisc (%s %x:) that this node did not configure, and will not replace; if nothing needs it, run 'tc qdisc del dev %s root'",
				other.Type(), number, q.link.Attrs().Name)
		}
	}
	return err
}

// withdraw gives the interface its default again, if the qdisc is the owner's.
func (q qdisc) withdraw() error {
	filter, err := q.ownFilter()
	if filter == nil {
		return err
	}
	return netlink.QdiscDel(q.htb())
}

func (q qdisc) classAttrs(minor, parent uint16) netlink.ClassAttrs {
	return netlink.ClassAttrs{LinkIndex: q.link.Attrs().Index, Handle: handle(minor), Parent: handle(parent)}
}

// setClass makes or changes a class. The rates are in megabits a second.
func (q qdisc) setClass(minor, parent uint16, rate, ceiling int64) error {
	const frame, bytesPerMillisecond, maxQuantum = 1600, 125, 200_000
	// With tc's default burst of one frame, a fast class waits for the timer and falls short of its rate.
	burst := func(megabits int64) uint32 { return uint32(megabits*bytesPerMillisecond + frame) }
	err := netlink.ClassReplace(netlink.NewHtbClass(q.classAttrs(minor, parent), netlink.HtbClassAttrs{
		Rate: uint64(rate) * 1e6, Ceil: uint64(ceiling) * 1e6, Buffer: burst(rate), Cbuffer: burst(ceiling),
		Quantum: uint32(min(rate*100*bytesPerMillisecond, maxQuantum)), // the kernel's own choice, without its warning
	}))
	if err != nil {
		return fmt.Errorf("set the traffic class %x:%x of %s: %w", major, minor, q.link.Attrs().Name, err)
	}
	return nil
}

func (q qdisc) removeClass(minor uint16) error {
	err := netlink.ClassDel(&netlink.HtbClass{ClassAttrs: q.classAttrs(minor, containersClass)})
	if err != nil && !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ENODEV) {
		return fmt.Errorf("remove the traffic class %x:%x of %s: %w", major, minor, q.link.Attrs().Name, err)
	}
	return nil
}

// consistently repeats a listing that a change has interrupted.
func consistently[T any](list func() ([]T, error)) (all []T, err error) {
	for range 10 {
		if all, err = list(); !errors.Is(err, netlink.ErrDumpInterrupted) {
			break
		}
	}
	return all, err
}
