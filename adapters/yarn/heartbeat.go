package yarn

import (
	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
	"bobbin/domain"
)

// attributePrefix is the one under which a ResourceManager lets nodes describe themselves.
const attributePrefix = "nm.yarn.io"

// encodeLabels returns nil for what the node has no source of, which leaves the ResourceManager's as they are.
func encodeLabels(labels *domain.Labels) (partition *pb.NodeLabels, attributes *pb.NodeAttributes) {
	if labels == nil {
		return nil, nil
	}
	if labels.Partition != nil {
		if partition = (&pb.NodeLabels{}); *labels.Partition != "" {
			partition.NodeLabels = []*pb.NodeLabel{{Name: labels.Partition, IsExclusive: new(true)}}
		}
	}
	if labels.Attributes != nil {
		attributes = &pb.NodeAttributes{NodeAttributes: convertAll(*labels.Attributes, func(a domain.Attribute) *pb.NodeAttribute {
			return &pb.NodeAttribute{
				AttributeKey: &pb.NodeAttributeKey{AttributePrefix: new(attributePrefix), AttributeName: &a.Name}, AttributeValue: &a.Value,
				AttributeType: new(pb.NodeAttribute_STRING), // or the ResourceManager's list of nodes fails
			}
		})}
	}
	return partition, attributes
}

func (t *Tracker) encodeHealth(health *domain.Health) *pb.NodeHealthStatus {
	if health == nil {
		health = &domain.Health{Checked: t.options.clock.Now()}
	}
	return &pb.NodeHealthStatus{IsNodeHealthy: new(!health.Unhealthy), HealthReport: encodeText(health.Report), LastHealthReportTime: encodeTime(health.Checked)}
}

// encodeQueue sums up the opportunistic containers. Without it a ResourceManager sends the node none.
func (t *Tracker) encodeQueue(containers []domain.ContainerStatus) *pb.OpportunisticContainersStatus {
	var running, queued, waiting, cores int32
	var memory int64
	for i := range containers {
		switch c := &containers[i]; {
		case c.Phase == domain.PhaseQueued:
			waiting++
			if c.Opportunistic {
				queued++
			}
		case c.Opportunistic && c.Phase != domain.PhaseComplete:
			running, cores, memory = running+1, cores+c.Capacity.VCores, memory+c.Capacity.MemoryMB
		}
	}
	return &pb.OpportunisticContainersStatus{
		RunningOpportContainers: &running, OpportMemoryUsed: new(memory >> 10), OpportCoresUsed: &cores, // in GiB, as Hadoop's node has it
		QueuedOpportContainers: &queued, WaitQueueLength: &waiting, OpportQueueCapacity: new(int32(t.options.QueueLength)),
	}
}

func encodeGrowth(update domain.ContainerUpdate) *pb.Container {
	return &pb.Container{
		Id: encodeContainerID(update.ID), Resource: encodeCapacity(update.Capacity), ExecutionType: encodeExecution(update.Opportunistic), Version: &update.Version,
	}
}

// decodeUpdates reads each container's token, as Hadoop's node does. It comes from the ResourceManager, so its signature adds nothing.
func decodeUpdates(containers []*pb.Container) (updates []domain.ContainerUpdate) {
	for _, container := range containers {
		if claims := (&pb.ContainerTokenIdentifier{}); proto.Unmarshal(container.GetContainerToken().GetIdentifier(), claims) == nil && claims.ContainerId != nil {
			updates = append(updates, decodeUpdate(claims))
		}
	}
	return updates
}
