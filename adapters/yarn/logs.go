package yarn

import (
	"bobbin/adapters/internal/pb"
	"bobbin/domain"
)

var logStatuses = map[domain.LogStatus]pb.LogAggregationReport_LogAggregationStatus{
	domain.LogsRunning:   pb.LogAggregationReport_LOG_RUNNING,
	domain.LogsFailing:   pb.LogAggregationReport_LOG_RUNNING_WITH_FAILURE,
	domain.LogsSucceeded: pb.LogAggregationReport_LOG_SUCCEEDED,
	domain.LogsFailed:    pb.LogAggregationReport_LOG_FAILED,
}

func encodeLogReport(report domain.LogReport) *pb.LogAggregationReport {
	return &pb.LogAggregationReport{
		ApplicationId: encodeAppID(report.App), LogAggregationStatus: logStatuses[report.Status].Enum(), Diagnostics: &report.Message,
	}
}

// decodeAppSpec returns nil for a start that says nothing of its application.
func decodeAppSpec(logs *pb.LogAggregationContext, acls []*pb.ApplicationACLMap) *domain.AppSpec {
	spec := domain.AppSpec{Logs: domain.LogRules{
		Finished: domain.NameFilter{Include: logs.GetIncludePattern(), Exclude: logs.GetExcludePattern()},
		Rolled:   domain.NameFilter{Include: logs.GetRolledLogsIncludePattern(), Exclude: logs.GetRolledLogsExcludePattern()},
		Policy:   domain.LogPolicy{Class: logs.GetLogAggregationPolicyClassName(), Parameters: logs.GetLogAggregationPolicyParameters()},
	}}
	for _, acl := range acls {
		switch {
		case acl.AccessType == nil: // the getter would make it the viewers'
		case acl.GetAccessType() == pb.ApplicationACLMap_APPACCESS_VIEW_APP:
			spec.Viewers = acl.GetAcl()
		case acl.GetAccessType() == pb.ApplicationACLMap_APPACCESS_MODIFY_APP:
			spec.Modifiers = acl.GetAcl()
		}
	}
	if spec == (domain.AppSpec{}) {
		return nil
	}
	return &spec
}
