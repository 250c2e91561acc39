package warden

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"bobbin/adapters/internal/passwd"
	"bobbin/domain"
	"bobbin/domain/grant"
	"bobbin/domain/pool"
)

// actor is whom a launch or a fetch runs as. All that have no pool uid share the node's tenancy, which is never scrubbed.
type actor struct {
	*tenancy
	as     Account
	groups []uint32
}

// enter returns the actor for a tenant's work, for the caller to leave. The application is zero for work that outlives any.
func (w *Warden) enter(tenant domain.Tenant, app domain.AppID) (actor, error) {
	if tenant.UID == 0 {
		as, groups, err := w.accountFor(tenant.User, app)
		if err != nil {
			return actor{}, err
		}
		a := w.enterAsNode()
		a.as, a.groups = as, groups
		return a, nil
	}
	if t := w.tenancy(tenant.UID); t != nil {
		t.use.RLock()
		if t.user == tenant.User && t.held {
			return actor{tenancy: t, as: t.account}, nil
		}
		t.leave()
	}
	return actor{}, fmt.Errorf("this node holds no claim on uid %d for %q", tenant.UID, tenant.User)
}

func (w *Warden) enterAsNode() actor {
	t := w.tenancy(0)
	t.use.RLock()
	return actor{tenancy: t, as: t.account}
}

// accountFor returns whom an application's work runs as without a lease.
func (w *Warden) accountFor(submitter string, app domain.AppID) (Account, []uint32, error) {
	chosen, err := w.grant.AccountFor(submitter)
	if v, found := w.veterans.find(submitter, app); found {
		chosen, err = w.grant.AccountOf(v.Veteran)
	}
	switch {
	case err != nil:
		return Account{}, nil, err
	case chosen.Kind == grant.Node:
		return w.config.Node, nil, nil
	case chosen.Kind == grant.Shared:
		return pool.Bare(pool.SharedUID), nil, nil
	default:
		return w.login(chosen.Name)
	}
}

func (w *Warden) login(name string) (Account, []uint32, error) {
	login, err := w.logins.Login(name)
	if err == nil {
		err = w.grant.Accounts.ToRunAs(login.Account).About(login.Account)
	}
	if err == nil && w.isLeasable(login.UID) { // its scrub would kill by uid
		err = fmt.Errorf("the account %q still has a lease from when it was a pool user", name)
	}
	return login.Account, login.Groups, err
}

// checkAccounts checks all whom the configuration names, and fills in the grant's pool.
func (w *Warden) checkAccounts() error {
	switch c := &w.config; {
	case w.privileged && c.Node.UID == 0:
		return errors.New("the node's account must not be root")
	case w.privileged && (c.Node.UID == pool.SharedUID || c.Node.GID == pool.SharedUID):
		return fmt.Errorf("the node's account must not have the id %d, which is for containers", pool.SharedUID)
	case c.Node.UID == pool.ServicesUID || c.Node.GID == pool.ServicesUID:
		return fmt.Errorf("the node's account must not have the id %d, which is for Java services", pool.ServicesUID)
	case !w.privileged && (len(c.Pool) > 0 || c.LocalUser != nil || c.AsSubmitter || c.Node.UID != uint32(os.Geteuid())):
		return errors.New("only root can run containers as other users")
	case len(c.Pool) > 0:
		return w.checkPool()
	case c.LocalUser != nil && c.AsSubmitter:
		return errors.New("containers cannot run both as a local user and as their submitters")
	case c.LocalUser != nil:
		return w.grant.Accounts.ToRunAs(*c.LocalUser).About(*c.LocalUser)
	default:
		return nil
	}
}

func (w *Warden) checkPool() error {
	w.config.Pool = slices.SortedFunc(slices.Values(w.config.Pool), func(a, b Account) int { return cmp.Compare(a.UID, b.UID) })
	host, err := passwd.Read(os.DirFS("/"))
	if err != nil {
		return err
	}
	groups := map[uint32]uint32{}
	for _, account := range w.config.Pool {
		if w.grant.InPool(domain.UID(account.UID)) {
			return fmt.Errorf("uid %d is in the pool twice", account.UID)
		}
		if other, shared := groups[account.GID]; shared {
			return fmt.Errorf("the pool users with uids %d and %d share the primary group %d; each needs its own", other, account.UID, account.GID)
		}
		if err := w.grant.Accounts.ToLease(account, host).About(account); err != nil {
			return fmt.Errorf("a pool user: %w", err)
		}
		groups[account.GID] = account.UID
		w.grant.Pool = append(w.grant.Pool, domain.UID(account.UID))
	}
	return nil
}
