package web

import (
	"encoding/json"
	"net/http"

	"bobbin/adapters/control"
	"bobbin/domain"
)

const (
	healthRoute  = "/health"
	jmxRoute     = "/jmx"
	metricsRoute = "/metrics"
)

// MonitoringRoutes are those that tell nothing of any tenant, and so can be opened to callers without a ticket.
func MonitoringRoutes() []string { return []string{healthRoute, jmxRoute, metricsRoute} }

// health answers 503 while the node takes no new work.
func (s *Server) health(w http.ResponseWriter, r request) error {
	report, err := s.sources.Reports.Report(r.Context(), domain.Subject{})
	if err != nil {
		return err
	}
	concerns, told := report.Concerns(), []control.Concern{}
	for _, c := range concerns {
		told = append(told, control.Concern{Grave: c.Grave, Summary: c.Summary})
	}
	status := http.StatusOK
	if !control.Healthy(concerns) {
		status = http.StatusServiceUnavailable
	}
	writeJSON(w, status, map[string]any{"healthy": control.Healthy(concerns), "state": report.Inventory.Node.State, "concerns": told})
	return nil
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // a caller who has gone cannot be told
}

// measure is the report for /jmx and /metrics.
func (s *Server) measure(r request) (control.Report, error) {
	if s.options.Access.GuardMetrics {
		if err := s.mayAdminister(r); err != nil {
			return control.Report{}, err
		}
	}
	return s.sources.Reports.Report(r.Context(), domain.Subject{})
}
