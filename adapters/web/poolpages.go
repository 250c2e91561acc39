package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"bobbin/domain"
)

// holders returns those that the caller may know of, each with all its purposes.
func (pc *pageContext) holders(lease *domain.LeaseInfo) (apps []domain.AppID, purposes map[domain.AppID][]string) {
	purposes = map[domain.AppID][]string{}
	for _, holder := range lease.Holders {
		if pc.lists(holder.App) {
			apps, purposes[holder.App] = append(apps, holder.App), append(purposes[holder.App], holder.Purpose)
		}
	}
	return slices.Compact(apps), purposes
}

// submitterOf hides the name along with all the lease's applications.
func (pc *pageContext) submitterOf(lease *domain.LeaseInfo) cell {
	if apps, _ := pc.holders(lease); len(apps) == 0 && pc.server.options.Access.FilterLists && !pc.isAdmin() {
		return blank
	}
	return word(lease.Tenant.User)
}

func (pc *pageContext) heldBy(lease *domain.LeaseInfo) cell {
	var all cell
	apps, purposes := pc.holders(lease)
	for _, app := range apps {
		purpose := strings.Join(purposes[app], ", ")
		all.markup += fill(`<div>%s <span class="faint">(%s)</span></div>`, appLink(app).markup, purpose)
		all.text += app.String() + " " + purpose + " "
	}
	if problem := pc.forAdmins(lease.Problem); problem != "" {
		all.markup, all.text = all.markup+prose(problem).markup, all.text+problem
	}
	all.markup += when(lease.Retired, `<div class="faint">No longer in the pool</div>`)
	return cmp.Or(all, blank)
}

func (s *Server) poolPage(w http.ResponseWriter, r request) error {
	pc := s.newPageContext(r, domain.Subject{})
	inventory, pool := &pc.Inventory, pc.PoolSize()
	leases := table{headings: "Uid,Submitter,State,For#,Leased,Held by", empty: "Every uid is free."}
	quarantined := 0
	for i := range inventory.Leases {
		lease := &inventory.Leases[i]
		leases.add(uidLink(lease.Tenant.UID), pc.submitterOf(lease), badge(lease.State.String()), ageCell(lease.Since, pc.Time), timeCell(lease.Leased), pc.heldBy(lease))
		if lease.State == domain.LeaseQuarantined {
			quarantined++
		}
	}
	queue, users := table{headings: "Place#,Application,Submitter"}, inventory.Submitters()
	for i, app := range inventory.Queue {
		if pc.lists(app) {
			queue.add(count(i+1), appLink(app), word(users[app]))
		}
	}
	return pc.show(w, poolSection, "Pool", func(p page) {
		p.add(`<h1 class="unseen">Pool</h1>`)
		if pool == 0 && len(inventory.Leases) == 0 {
			p.add(`<p class="empty">This node has no pool, so containers run under the accounts that its settings name.</p>`)
			return
		}
		taken, next := pool-len(inventory.Free), "None is free"
		if len(inventory.Free) > 0 {
			next = fmt.Sprint("The next to go out is ", inventory.Free[0])
		}
		p.add(`<div class="cards">%s%s%s</div>`,
			card("Taken", commas(taken), "of "+commas(pool)+" uids", meter(float64(taken), 0, float64(pool)), next),
			card("Waiting", commas(len(inventory.Queue)), "for a uid", "", english.Plural(int(inventory.Ends.Unleased), "container", "")+" waited in vain since the start"),
			card("Quarantined", commas(quarantined), "", "", "Those that could not be claimed or verified clean"))
		p.panel("Queue", queue)
		p.listing(r, "Leases", leases)
	})
}

func (s *Server) leasePage(w http.ResponseWriter, r request) error {
	number, err := strconv.ParseUint(r.PathValue("uid"), 10, 32)
	if err != nil {
		return problem(http.StatusBadRequest, "%q is not a uid", r.PathValue("uid"))
	}
	uid := domain.UID(number)
	pc := s.newPageContext(r, uid.Subject())
	lease := domain.LeaseInfo{Standing: domain.Standing[domain.LeaseState]{State: domain.LeaseFree}}
	if at := slices.IndexFunc(pc.Inventory.Leases, func(l domain.LeaseInfo) bool { return l.Tenant.UID == uid }); at >= 0 {
		lease = pc.Inventory.Leases[at]
	} else if !slices.Contains(pc.Inventory.Free, uid) {
		return cmp.Or(pc.err, problem(http.StatusNotFound, "The uid %d is not in this node's pool", uid))
	}
	holders := table{headings: "Application,Holds it for"}
	apps, purposes := pc.holders(&lease)
	for _, app := range apps {
		holders.add(appLink(app), word(strings.Join(purposes[app], ", ")))
	}
	return pc.show(w, poolSection, fmt.Sprint("Uid ", uid), func(p page) {
		p.title(fmt.Sprint("uid ", uid), lease.State.String(), ageCell(lease.Since, pc.Time))
		if problem := pc.forAdmins(lease.Problem); problem != "" {
			p.callout("bad", "Its last failure:", problem)
		}
		p.facts(fact{"Submitter", pc.submitterOf(&lease)}, fact{"Leased", timeCell(lease.Leased)})
		p.panel("Holders", holders)
		if pc.isAdmin() { // it names all who have had the uid
			p.panel("Story", pc.storyTable())
		}
	})
}
