package trace

import (
	"slices"

	"bobbin/domain"
)

// isRoutine reports whether a step tells a reader nothing. A run can have millions of those.
func isRoutine(event domain.Event, effects []domain.Effect) bool {
	switch e := event.(type) {
	case domain.TimerFired:
	case domain.DiskChecked:
		if e.Err != "" {
			return false
		}
	case domain.Weighed:
		if e.Err != "" {
			return false
		}
	case domain.Probed:
		if e.Err != "" {
			return false
		}
	case domain.Measured:
		if e.Err != "" {
			return false
		}
	case domain.HeartbeatAnswered:
		if e.Err != "" || hasOrders(&e.Orders) {
			return false
		}
	default:
		return false
	}
	for _, effect := range effects {
		switch effect.(type) {
		case domain.SetTimer, domain.CheckDisk, domain.Weigh, domain.Measure, domain.CheckHost, domain.RunScript:
		default:
			if !isIdleHeartbeat(effect) {
				return false
			}
		}
	}
	return true
}

func hasOrders(o *domain.Orders) bool {
	return o.Action != "" || o.Capacity != nil || len(o.Kill)+len(o.Finish)+len(o.Forget)+len(o.Signals)+len(o.Updates) > 0
}

func isIdleHeartbeat(effect domain.Effect) bool {
	heartbeat, ok := effect.(domain.Heartbeat)
	return ok && len(heartbeat.Report.Logs) == 0 && !slices.ContainsFunc(heartbeat.Report.Containers, isComplete)
}

func isComplete(status domain.ContainerStatus) bool { return status.Phase == domain.PhaseComplete }
