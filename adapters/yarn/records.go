package yarn

import (
	"strings"
	"time"

	"bobbin/adapters/internal/pb"
	"bobbin/domain"
)

// The encoders here set every field, even to a zero value. Hadoop declares them all optional,
// yet for want of one a ResourceManager may drop an update without a word, or exit.

func encodeText(text string) *string { return new(strings.ToValidUTF8(text, "\uFFFD")) }

func encodeTime(t time.Time) *int64 {
	if t.IsZero() {
		return new(int64(0))
	}
	return new(t.UnixMilli())
}

func decodeTime(millis int64) time.Time { return time.UnixMilli(millis).UTC() }

func encodeAppID(id domain.AppID) *pb.ApplicationID {
	return &pb.ApplicationID{ClusterTimestamp: &id.Cluster, Id: &id.Seq}
}

func decodeAppID(id *pb.ApplicationID) domain.AppID {
	return domain.AppID{Cluster: id.GetClusterTimestamp(), Seq: id.GetId()}
}

func encodeAttemptID(id domain.AttemptID) *pb.ApplicationAttemptID {
	return &pb.ApplicationAttemptID{ApplicationId: encodeAppID(id.App), AttemptId: &id.Seq}
}

func decodeAttemptID(id *pb.ApplicationAttemptID) domain.AttemptID {
	return domain.AttemptID{App: decodeAppID(id.GetApplicationId()), Seq: id.GetAttemptId()}
}

func encodeContainerID(id domain.ContainerID) *pb.ContainerID {
	return &pb.ContainerID{AppAttemptId: encodeAttemptID(id.Attempt), Id: &id.Seq}
}

func decodeContainerID(id *pb.ContainerID) domain.ContainerID {
	return domain.ContainerID{Attempt: decodeAttemptID(id.GetAppAttemptId()), Seq: id.GetId()}
}

func encodeCapacity(capacity domain.Capacity) *pb.Resource {
	return &pb.Resource{
		Memory: &capacity.MemoryMB, VirtualCores: &capacity.VCores,
		ResourceValueMap: convertAll(capacity.Others.List(), func(a domain.Amount) *pb.ResourceInformation {
			return &pb.ResourceInformation{Key: &a.Name, Value: &a.Value, Units: &a.Unit}
		}),
	}
}

func decodeCapacity(resource *pb.Resource) domain.Capacity {
	var others []domain.Amount
	for _, each := range resource.GetResourceValueMap() {
		if name := each.GetKey(); name != "memory-mb" && name != "vcores" {
			others = append(others, domain.Amount{Name: name, Value: each.GetValue(), Unit: each.GetUnits()})
		}
	}
	return domain.Capacity{MemoryMB: resource.GetMemory(), VCores: resource.GetVirtualCores(), Others: domain.NewAmounts(others)}
}

func encodeExecution(opportunistic bool) *pb.ExecutionType {
	if opportunistic {
		return new(pb.ExecutionType_OPPORTUNISTIC)
	}
	return new(pb.ExecutionType_GUARANTEED)
}

func encodeStatus(status domain.ContainerStatus) *pb.ContainerStatus {
	state, detail, exit := pb.ContainerState_C_RUNNING, pb.ContainerSubState_CSS_SCHEDULED, domain.ExitInvalid
	switch status.Phase {
	case domain.PhaseQueued, domain.PhasePreparing:
	case domain.PhaseRunning:
		detail = pb.ContainerSubState_CSS_RUNNING
	case domain.PhaseComplete:
		state, detail, exit = pb.ContainerState_C_COMPLETE, pb.ContainerSubState_CSS_DONE, status.Outcome.Status
	}
	return &pb.ContainerStatus{
		ContainerId:       encodeContainerID(status.ID),
		State:             &state,
		ContainerSubState: &detail,
		ExitStatus:        new(int32(exit)),
		Diagnostics:       encodeText(status.Outcome.Diagnostics),
		Capability:        encodeCapacity(status.Capacity),
		ExecutionType:     encodeExecution(status.Opportunistic),
	}
}

func encodeRecoverableStatus(status domain.ContainerStatus) *pb.NMContainerStatus {
	short := encodeStatus(status)
	return &pb.NMContainerStatus{
		ContainerId:         short.ContainerId,
		ContainerState:      short.State,
		ContainerExitStatus: short.ExitStatus,
		Diagnostics:         short.Diagnostics,
		Resource:            short.Capability,
		ExecutionType:       short.ExecutionType,
		Priority:            &pb.Priority{Priority: &status.Priority},
		CreationTime:        encodeTime(status.Created),
		NodeLabelExpression: encodeText(status.NodeLabel),
		Version:             &status.Version,
		AllocationRequestId: &status.AllocationID,
		AllocationTags:      convertAll(status.Tags, func(tag string) string { return *encodeText(tag) }),
	}
}

func convertAll[From, To any](all []From, convert func(From) To) []To {
	var converted []To
	for _, one := range all {
		converted = append(converted, convert(one))
	}
	return converted
}
