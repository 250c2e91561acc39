package yarn

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/internal/pb"
	"bobbin/adapters/kerberos"
	"bobbin/domain"
	"bobbin/ports"
)

// Version starts with the Hadoop release whose protocol this is, since a ResourceManager may demand a minimum.
const Version = "3.5.0-bobbin"

// ManagerPrincipalKey is the setting in [TrackerOptions].Security that names the ResourceManager's principal.
const ManagerPrincipalKey = "yarn.resourcemanager.principal"

// TrackerOptions configure a [Tracker].
type TrackerOptions struct {
	// Addresses has the host:port of each ResourceManager's resource tracker.
	// After a network error, the next call goes to the next one.
	Addresses []string
	Node      Identity
	// Keys receives the master keys. It must not be nil.
	Keys *Keyring
	// Usage is called for each report, and must not block. Nil reports an idle host.
	Usage func() Usage
	// Physical is what the whole host has, which the ResourceManager compares Usage with.
	// Zero means the capacity that the node offers.
	Physical domain.Capacity
	// QueueLength is how many opportunistic containers may wait on the node.
	QueueLength int
	// User is the name that the node gives the ResourceManager. Empty means "yarn".
	User string
	// Security has Hadoop's settings for a client's connections and the ResourceManager's principal.
	// If they demand Kerberos, Login is the node's.
	Security map[string]string
	Login    *kerberos.Login
	// clock dates health reports and times calls out. Nil means the system's.
	clock clock.Clock
}

// Usage is what the whole host uses at the moment.
type Usage struct {
	MemoryMB, VirtualMemoryMB int64
	Cores                     float64
}

// Tracker is the node's client of Hadoop's ResourceTracker protocol. Each call is one attempt,
// and fails if the ResourceManager has not answered in 30 seconds, or as soon as another is active.
type Tracker struct {
	options    TrackerOptions
	line       *line
	fresh      freshTokens
	collectors collectors
}

var _ ports.ResourceManager = (*Tracker)(nil)

// NewTracker returns a tracker, which connects when it is first used.
func NewTracker(options TrackerOptions) *Tracker {
	options.clock = cmp.Or(options.clock, clock.New())
	if options.Usage == nil {
		options.Usage = func() Usage { return Usage{} }
	}
	dialer := kerberos.Dialer{
		Protocol: resourceTracker, Settings: options.Security, ServerKey: ManagerPrincipalKey,
		User: cmp.Or(options.User, "yarn"), Login: options.Login,
	}
	t := &Tracker{options: options, line: newLine(options.Addresses, dialer, options.clock)}
	t.collectors.init()
	return t
}

// Register joins the cluster. Unless the node is rejected, the keyring has the master keys when it returns.
func (t *Tracker) Register(ctx context.Context, registration domain.Registration) (domain.Admission, error) {
	request := &pb.RegisterNodeManagerRequest{
		NodeId:              t.options.Node.encode(),
		HttpPort:            new(int32(t.options.Node.HTTPPort)),
		NmVersion:           new(Version),
		Resource:            encodeCapacity(registration.Capacity),
		PhysicalResource:    encodeCapacity(cmp.Or(t.options.Physical, registration.Capacity)),
		ContainerStatuses:   convertAll(registration.Containers, encodeRecoverableStatus),
		RunningApplications: convertAll(registration.Apps, encodeAppID),
		NodeStatus:          t.nodeStatus(domain.Report{Containers: registration.Containers, Health: registration.Health}),
	}
	request.NodeLabels, request.NodeAttributes = encodeLabels(&registration.Labels)
	request.LogAggregationReportsForApps = convertAll(registration.Logs, encodeLogReport)
	response := &pb.RegisterNodeManagerResponse{}
	if err := t.line.call(ctx, "registerNodeManager", request, response); err != nil {
		return domain.Admission{}, err
	}
	if response.GetNodeAction() == pb.NodeAction_SHUTDOWN {
		message := response.GetDiagnosticsMessage() // which alone tells an excluded host from, say, one whose name did not resolve
		return domain.Admission{Rejected: true, Excluded: strings.HasPrefix(message, "Disallowed NodeManager from"), Message: message}, nil
	}
	containerKey, nodeKey := response.GetContainerTokenMasterKey(), response.GetNmTokenMasterKey()
	if len(containerKey.GetBytes()) == 0 || len(nodeKey.GetBytes()) == 0 {
		return domain.Admission{}, t.line.blame("registerNodeManager", errors.New("the answer lacks a master key"))
	}
	t.options.Keys.install(containerKey, nodeKey)
	t.options.Keys.forget(t.options.Keys.abandoned(registration.Apps))
	t.options.Keys.trySave()
	t.fresh.restart()
	t.collectors.restart(registration.Apps)
	return domain.Admission{
		Message:        response.GetDiagnosticsMessage(),
		ManagerID:      response.GetRmIdentifier(),
		ManagerVersion: response.GetRmVersion(),
		Capacity:       decodeOverride(response.GetResource()),
	}, nil
}

// Heartbeat reports the node's state. The keyring has any rolled key when it returns.
func (t *Tracker) Heartbeat(ctx context.Context, report domain.Report) (domain.Orders, error) {
	request := &pb.NodeHeartbeatRequest{NodeStatus: t.nodeStatus(report), TokenSequenceNo: new(t.fresh.sequence())}
	request.NodeLabels, request.NodeAttributes = encodeLabels(report.Labels)
	request.LogAggregationReportsForApps = convertAll(report.Logs, encodeLogReport)
	request.RegisteringCollectors = t.collectors.unconfirmed()
	request.LastKnownContainerTokenMasterKey, request.LastKnownNmTokenMasterKey = t.options.Keys.lastKnown()
	response := &pb.NodeHeartbeatResponse{}
	if err := t.line.call(ctx, "nodeHeartbeat", request, response); err != nil {
		return domain.Orders{}, err
	}
	orders := decodeOrders(response)
	t.options.Keys.install(response.GetContainerTokenMasterKey(), response.GetNmTokenMasterKey())
	t.options.Keys.forget(orders.Finish)
	t.options.Keys.trySave()
	t.fresh.take(response, report.KeepAlive)
	t.collectors.take(request.RegisteringCollectors, response.GetAppCollectors(), orders.Finish)
	return orders, nil
}

// Unregister tells the ResourceManager that the node has shut down.
func (t *Tracker) Unregister(ctx context.Context) error {
	request := &pb.UnregisterNodeManagerRequest{NodeId: t.options.Node.encode()}
	return t.line.call(ctx, "unRegisterNodeManager", request, &pb.UnregisterNodeManagerResponse{})
}

// Close drops the connection. A call in flight fails, and so does every later one.
func (t *Tracker) Close() error {
	t.line.close()
	return nil
}

func (t *Tracker) nodeStatus(report domain.Report) *pb.NodeStatus {
	return &pb.NodeStatus{
		NodeId:                        t.options.Node.encode(),
		ResponseId:                    &report.ResponseID,
		ContainersStatuses:            convertAll(report.Containers, encodeStatus),
		KeepAliveApplications:         convertAll(report.KeepAlive, encodeAppID),
		NodeHealthStatus:              t.encodeHealth(report.Health),
		IncreasedContainers:           convertAll(report.Grown, encodeGrowth),
		OpportunisticContainersStatus: t.encodeQueue(report.Containers),
		ContainersUtilization:         Usage(report.Usage).encode(),
		NodeUtilization:               t.options.Usage().encode(),
	}
}

// encode keeps each figure within what the wire, and the JSON of the ResourceManager's REST API, can hold.
func (u Usage) encode() *pb.ResourceUtilization {
	if math.IsNaN(u.Cores) {
		u.Cores = 0
	}
	return &pb.ResourceUtilization{
		Pmem: new(int32(min(max(u.MemoryMB, 0), math.MaxInt32))),
		Vmem: new(int32(min(max(u.VirtualMemoryMB, 0), math.MaxInt32))),
		Cpu:  new(float32(min(max(u.Cores, 0), math.MaxInt32))),
	}
}

func decodeOrders(response *pb.NodeHeartbeatResponse) domain.Orders {
	orders := domain.Orders{
		ResponseID: response.GetResponseId(),
		Message:    response.GetDiagnosticsMessage(),
		Interval:   time.Duration(response.GetNextHeartbeatInterval()) * time.Millisecond,
		Kill:       convertAll(response.GetContainersToCleanup(), decodeContainerID),
		Finish:     convertAll(response.GetApplicationsToCleanup(), decodeAppID),
		Forget:     convertAll(response.GetContainersToBeRemovedFromNm(), decodeContainerID),
		Capacity:   decodeOverride(response.GetResource()),
		Updates:    decodeUpdates(response.GetContainersToUpdate()),
	}
	if limit := response.GetContainerQueuingLimit(); limit != nil && limit.GetMaxQueueLength() >= 0 {
		orders.QueueLimit = new(int(limit.GetMaxQueueLength()))
	}
	for _, request := range response.GetContainersToSignal() {
		orders.Signals = append(orders.Signals, domain.SignalOrder{
			Container: decodeContainerID(request.GetContainerId()), Signal: signals[request.GetCommand()],
		})
	}
	switch response.GetNodeAction() {
	case pb.NodeAction_NORMAL:
	case pb.NodeAction_RESYNC:
		orders.Action = domain.ActionResync
	case pb.NodeAction_SHUTDOWN:
		orders.Action = domain.ActionShutdown
	}
	return orders
}

func decodeOverride(resource *pb.Resource) *domain.Capacity {
	if resource == nil {
		return nil
	}
	return new(decodeCapacity(resource))
}
