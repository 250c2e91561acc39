package nss

import (
	"maps"
	"sync"
	"time"

	"github.com/benbjohnson/clock"
)

// lifetime is short, since a revoked account or group stays usable for that long.
const lifetime = 10 * time.Second

// Login is an account with all its groups.
type Login struct {
	Account
	Groups []uint32
}

// Cache lets a burst of launches share one look-up, whether that succeeds or fails.
type Cache struct {
	clock   clock.Clock
	find    func(name string) (Login, error)
	mutex   sync.Mutex
	answers map[string]answer
}

type answer struct {
	asked time.Time
	get   func() (Login, error)
}

// NewCache returns an empty cache of the host's accounts.
func NewCache() *Cache {
	return &Cache{clock: clock.New(), find: findLogin, answers: map[string]answer{}}
}

func findLogin(name string) (login Login, err error) {
	if login.Account, err = LookUp(name); err == nil {
		login.Groups, err = Groups(login.Account)
	}
	return login, err
}

// Login returns the account with a name. A slow answer holds up only those who ask for the same name.
func (c *Cache) Login(name string) (Login, error) {
	stale := func(_ string, a answer) bool { return c.clock.Since(a.asked) >= lifetime }
	c.mutex.Lock()
	a, known := c.answers[name]
	if !known || stale(name, a) {
		maps.DeleteFunc(c.answers, stale)
		a = answer{asked: c.clock.Now(), get: sync.OnceValues(func() (Login, error) { return c.find(name) })}
		c.answers[name] = a
	}
	c.mutex.Unlock()
	return a.get()
}
