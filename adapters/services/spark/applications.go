package spark

import (
	"encoding/json"
	"errors"
	"time"

	"bobbin/adapters/services/spark/internal/wire"
	"bobbin/domain"
)

const (
	// startPatience is how long a request waits for a node that is starting. Spark gives a step of a handshake 30 seconds.
	startPatience = 20 * time.Second
	startPoll     = 50 * time.Millisecond
)

var errNoApplication = errors.New("no such application uses this service on this node")

// application is one that runs here, and whose containers have asked for the service.
type application struct {
	id     domain.AppID
	tenant domain.Tenant
	serviceData
}

type serviceData struct {
	// secret is empty unless the job authenticates.
	secret []byte
	// volatile means that the job wants its registrations in no store.
	volatile bool
}

// parseServiceData reads a bare secret, or the JSON that a job sends if it has disabled recovery.
func parseServiceData(data []byte) serviceData {
	var fields struct {
		Secret   string `json:"secret"`
		Volatile *bool  `json:"spark.yarn.shuffle.server.recovery.disabled"`
	}
	if json.Unmarshal(data, &fields) != nil || fields.Volatile == nil {
		return serviceData{secret: data}
	}
	return serviceData{secret: []byte(fields.Secret), volatile: *fields.Volatile}
}

// application waits for a node that is starting. An error but errNoApplication closes the connection, so that the client blames no map.
func (c *session) application(name string) (application, error) {
	id, err := domain.ParseAppID(name)
	if err != nil {
		return application{}, errNoApplication
	}
	found, err := c.node.Apps.Application(c.ctx, id)
	for waited := time.Duration(0); isRefusal(err, domain.RefusedNotReady) && waited < startPatience && pause(c.ctx, startPoll); waited += startPoll {
		found, err = c.node.Apps.Application(c.ctx, id)
	}
	data, asked := found.Services[c.node.Name]
	if isRefusal(err, domain.RefusedUnknown) || err == nil && !asked {
		err = errNoApplication
	}
	return application{id: id, tenant: found.Tenant, serviceData: parseServiceData(data)}, err
}

func isRefusal(err error, reason domain.RefusalReason) bool {
	refusal, is := errors.AsType[*domain.RefusalError](err)
	return is && refusal.Reason == reason
}

// admit returns an application, if the client may act for it.
func (c *session) admit(name string) (application, error) {
	if c.proof.done && name != c.proof.app {
		return application{}, wire.Security.Errorf("Client for %s not authorized for application %s.", c.proof.app, name)
	}
	app, err := c.application(name)
	if err != nil {
		return application{}, err
	}
	if len(app.secret) > 0 && !c.proof.done {
		return application{}, wire.Security.Errorf("Application %s has a secret, and this client has not proved it.", name)
	}
	c.letIn()
	return app, nil
}
