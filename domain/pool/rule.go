package pool

import (
	"fmt"
	"slices"
	"strings"
)

// Rule says whom containers may run as.
type Rule struct {
	Node Account
	// Banned may neither submit nor be run as. Nor may a uid below MinUID be run as, unless System names it.
	Banned, System []string
	MinUID         uint32
}

// Objections say why an account is unfit. Each reads on from its name.
type Objections []string

func (o *Objections) add(format string, args ...any) { *o = append(*o, fmt.Sprintf(format, args...)) }

// About returns them as one error, or nil if there is none.
func (o Objections) About(account Account) error {
	switch {
	case len(o) == 0:
		return nil
	case account.Name == "":
		return fmt.Errorf("the user %d %s", account.UID, strings.Join(o, "; it "))
	default:
		return fmt.Errorf("the account %q %s", account.Name, strings.Join(o, "; it "))
	}
}

// ToRunAs judges an account for tenants' work.
func (r *Rule) ToRunAs(account Account) (found Objections) {
	switch uid := account.UID; {
	case uid == 0:
		found.add("has root's uid")
	case uid == r.Node.UID:
		found.add("has the node's own uid, %d, and could read its state", uid)
	case uid == ServicesUID:
		found.add("has the uid %d, which Bobbin reserves for Java services", uid)
	case uid < r.MinUID && (account.Name == "" || !slices.Contains(r.System, account.Name)):
		found.add("has the uid %d, below min.user.id (%d), and is not in allowed.system.users", uid, r.MinUID)
	}
	return append(found, r.ToName(account.Name)...)
}

// ToName judges a name, whether or not an account has it yet.
func (r *Rule) ToName(name string) (found Objections) {
	if slices.Contains(r.Banned, name) {
		found.add("is in banned.users")
	}
	return found
}

// ToLease judges a member of a pool, whose uid and group must be nobody else's.
func (r *Rule) ToLease(account Account, host *Host) Objections {
	found := r.ToRunAs(account)
	ofUID, ofGroup := others(host.byUID[account.UID], account), others(host.byGID[account.GID], account)
	if account.UID == SharedUID {
		found.add("has the uid %d, which Bobbin reserves for the default executor", SharedUID)
	}
	if len(ofUID) > 0 {
		found.add("shares the uid %d with %s", account.UID, Some(ofUID))
	}
	switch {
	case account.GID == r.Node.GID:
		found.add("has the node's group, %d, as its primary group", account.GID)
	case account.GID == 0:
		found.add("has root's group as its primary group")
	case len(ofGroup) > 0:
		found.add("shares its primary group, %d, with %s", account.GID, Some(ofGroup))
	}
	if user, _ := host.User(account.Name); host.HasHome(user) && user.HasShell() {
		found.add("looks like a person's account, with both a home and a shell, and a lease's end would kill its processes")
	}
	return found
}

// ToRange judges a pool of bare uids as a whole, given the real accounts' uses of its ids. Each objection is a sentence.
func (r *Rule) ToRange(ids Range, uses []string) (found Objections) {
	if lowest := max(r.MinUID, 1); ids.First < lowest {
		found.add("min.user.id allows only uids from %d", lowest)
	}
	if ids.has(NodeUID) {
		found.add("it includes %d, which Bobbin reserves for the node", NodeUID)
	}
	if ids.has(ServicesUID) {
		found.add("it includes %d, which Bobbin reserves for Java services", ServicesUID)
	}
	if ids.has(SharedUID) {
		found.add("it includes %d, which Bobbin reserves for the default executor", SharedUID)
	}
	for _, use := range uses {
		found.add("it must not include the ids of real accounts, but %s", use)
	}
	return found
}

// Some lists names, or the first few of many.
func Some(names []string) string {
	const shown = 8
	if len(names) > shown {
		names = append(slices.Clone(names[:shown]), fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(names, ", ")
}
