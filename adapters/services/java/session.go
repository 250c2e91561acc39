package java

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"time"

	"bobbin/domain/notice"
)

// newsEvery is how often a JVM hears of collectors and of containers' use. By that, a hang is noticed on an idle node too.
const newsEvery = time.Second

// session is the life of one JVM.
type session struct {
	*Host
	node Node
	link *link
}

// runOne returns why the JVM is of no more use.
func (h *Host) runOne(ctx context.Context, node Node) error {
	socket, err := node.Warden.StartJVM(ctx)
	if err != nil {
		return err
	}
	link, err := openLink(socket, h.options.Patience, node.Collectors.Announce)
	if err != nil {
		return err
	}
	defer link.close()
	s := session{Host: h, node: node, link: link}
	if err := s.start(ctx); err != nil {
		return err
	}
	node.Log.Info("the Java services have started", "services", h.options.Services)
	return s.serve(ctx)
}

func (s session) start(ctx context.Context) error {
	answer, err := s.link.ask(ctx, start{Host: s.node.Host, Port: s.node.Port, WebPort: s.node.WebPort, Publish: s.options.Publish})
	if err != nil {
		return err
	}
	if err := s.node.Warden.KeepMetadata(ctx, answer.Metadata); err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.metadata = answer.Metadata
	s.notices.Restart()
	s.markTried()
	return nil
}

// serve returns nil when stop ends. A call that is on its way then is left its moment too.
func (s session) serve(stop context.Context) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(stop))
	defer cancel()
	defer context.AfterFunc(stop, func() { time.AfterFunc(lastNotices, cancel) })()
	ticker := time.NewTicker(newsEvery)
	defer ticker.Stop()
	for {
		more, err := s.deliver(ctx)
		if err != nil {
			return err
		}
		if more {
			s.nudge()
		}
		select {
		case <-s.wake:
		case <-ticker.C:
			err = s.sendNews(ctx)
		case <-s.link.ended:
			err = s.link.err
		case <-stop.Done():
			return s.flush(ctx)
		}
		if err != nil {
			return err
		}
	}
}

func (s session) flush(ctx context.Context) error {
	for {
		if more, err := s.deliver(ctx); !more {
			return err
		}
	}
}

// deliver sends the first notice, and reports whether there was one.
func (s session) deliver(ctx context.Context) (found bool, err error) {
	var first notice.Notice
	var lost bool
	s.withNotices(func(q *notice.Queue) {
		if lost = q.Lost(); !lost {
			first, found = q.First()
		}
	})
	if lost {
		return false, fmt.Errorf("they have fallen %d notices behind", notice.Most)
	}
	if !found {
		return false, nil
	}
	if _, err := s.link.ask(ctx, s.encode(ctx, first)); err != nil {
		return false, fmt.Errorf("at the notice %q of %s: %w", first.Kind, first.App, err)
	}
	if first.Kind == notice.Finished {
		s.node.Collectors.Withdraw(first.App)
	}
	s.withNotices((*notice.Queue).Taken)
	return true, nil
}

func (s session) encode(ctx context.Context, n notice.Notice) message {
	m := messageOf(n)
	switch n.Kind {
	case notice.Joined:
		all, _ := s.node.Launches.ServiceData(ctx, n.App, n.Launch) // an application that has finished has none
		for name, data := range all {
			if slices.Contains(n.Services, name) && slices.Contains(s.options.Services, name) {
				m.Data[name] = base64.StdEncoding.EncodeToString(data)
			}
		}
	case notice.Finished:
		m.Collector = s.node.Collectors.Addresses()[n.App]
	case notice.Begun, notice.Localizing, notice.Localized, notice.Killed, notice.Ended:
	}
	return m
}

func (s session) sendNews(ctx context.Context) error {
	m := news{Kind: "news", Collectors: map[string]string{}}
	for app, address := range s.node.Collectors.Addresses() {
		m.Collectors[app.String()] = address
	}
	s.mutex.Lock()
	m.Uses = s.meter.drain()
	s.mutex.Unlock()
	_, err := s.link.ask(ctx, m)
	return err
}
