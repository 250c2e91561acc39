package wiring

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"syscall"

	"github.com/coreos/go-systemd/v22/daemon"

	"bobbin/adapters/linux"
	"bobbin/adapters/services/java"
	"bobbin/adapters/settings"
	"bobbin/adapters/siteconf"
	"bobbin/cmd/bobbin/internal/memtrim"
)

// Serve is the warden's side: all that needs root, or root's configuration.
func Serve(load func() (*siteconf.Config, error)) (err error) {
	stops, reloads := catchServiceSignals()
	memtrim.Start()
	config, err := load()
	if err != nil {
		return err
	}
	node, cluster, err := settings.Clustered(config)
	if err != nil {
		return err
	}
	log := startLog(node.Log)
	defer lastWords(node.Log, &err)
	for _, notice := range node.Notices {
		log.Warn(notice)
	}
	// Bound first since containers are told the ports, which the kernel may choose. A busy one
	// can wait for the state lock, which says more if another Bobbin is the cause.
	sockets := newSockets(&cluster)
	defer sockets.close()
	if _, err := sockets.bind(); err != nil {
		return err
	}
	env := &node.Host.Environment
	env.Host, env.Port, env.HTTPPort = cluster.Identity.Host, cluster.Identity.Port, cluster.Identity.HTTPPort
	env.Services = cluster.ServiceMetadata()
	node.Host.Warn = func(text string) { log.Warn(text) }
	if jvm := node.Host.JVM; jvm != nil {
		jvm.Log = java.LogTo(log)
	}
	warden, err := linux.Open(node.Host)
	if err != nil {
		return err
	}
	defer warden.Close()
	for _, notice := range warden.LimitNotices() {
		log.Warn(notice)
	}
	if err := settleName(&cluster, warden, log); err != nil {
		return err
	}
	if err := sockets.bindOnceFree(log); err != nil {
		return err
	}
	node.Aggregator.Node = cluster.Identity.String()
	ready, err := relayReadiness(log)
	if err != nil {
		return err
	}
	told := nodeSettings{Design: designOf(&node), Log: node.Log, Account: node.Host.Node, Cluster: cluster}
	process, err := warden.StartNode(told, append(sockets.files, ready)...)
	ready.Close()
	if err != nil {
		return err
	}
	sockets.close() // the warden listens on no address
	go reloadOn(reloads, warden.Host, log)
	return supervise(process, stops, log)
}

// settleName keeps the node's id from changing under running containers, which the ResourceManager would then give up.
func settleName(cluster *settings.Cluster, warden *linux.Warden, log *slog.Logger) error {
	name, err := warden.SettleName(cluster.SpeltName)
	if err != nil {
		return fmt.Errorf("record the node's name: %w", err)
	}
	if name != cluster.Identity.Host {
		log.Warn("the node keeps the name that its running containers know, until it starts without any", "name", name, "next", cluster.Identity.Host)
	}
	cluster.Identity.Host = name
	return nil
}

// supervise passes a stop on to the node, and ends as the node does.
func supervise(process *linux.NodeProcess, stops <-chan os.Signal, log *slog.Logger) error {
	ended := make(chan error, 1)
	go func() { ended <- process.Wait() }()
	for asked := false; ; asked = true {
		select {
		case <-stops:
			notify(daemon.SdNotifyStopping, log)
			process.Signal(syscall.SIGTERM)
		case err := <-ended:
			exit, failed := errors.AsType[*exec.ExitError](err)
			switch {
			case !failed:
				return err
			case exit.Exited(): // and has said why
				return errors.Join(ErrReported, exit)
			case asked && exit.Sys().(syscall.WaitStatus).Signal() == syscall.SIGTERM: // before it had begun
				return nil
			default:
				return fmt.Errorf("the node's process ended: %w", exit)
			}
		}
	}
}
