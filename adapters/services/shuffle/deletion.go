package shuffle

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"bobbin/ports"
)

// deletion is a Tez master's word that some outputs are no longer needed: a whole DAG's, or those whose names have one of the prefixes.
type deletion struct {
	wholeDAG bool
	prefixes []string
}

// parseDeletion returns nil for a request that is none.
func parseDeletion(query url.Values) (*deletion, error) {
	switch {
	case query.Get("dagAction") == "delete":
		return &deletion{wholeDAG: true}, nil
	case query.Get("vertexAction") == "delete":
		if !isNumber(query.Get("vertex")) {
			return nil, refuse(http.StatusBadRequest, "%q is not a vertex's number", query.Get("vertex"))
		}
		attempts := "attempt" + strings.TrimPrefix(query.Get("job"), "job")
		return &deletion{prefixes: []string{attempts + "_" + query.Get("dag") + "_" + query.Get("vertex") + "_"}}, nil
	case query.Get("taskAttemptAction") == "delete":
		attempts, err := parseMaps(query)
		return &deletion{prefixes: attempts}, err
	default:
		return nil, nil
	}
}

func (s *Server) delete(ctx context.Context, w http.ResponseWriter, f fetch) (err error) {
	if f.deletion.wholeDAG {
		_, err = s.node.Files.RemoveAppFile(ctx, ports.AppFile{App: f.app, Tenant: f.tenant, Path: f.dagDir})
	}
	for _, prefix := range f.deletion.prefixes {
		if err == nil {
			err = s.node.Files.RemoveAppFiles(ctx, ports.AppFile{App: f.app, Tenant: f.tenant, Path: f.dagDir + "/output"}, prefix)
		}
	}
	if err == nil {
		s.accept(w, f, 0)
	}
	return err
}
