package main

// A bug is a small change to one file that a maintainer could plausibly make.
type bug struct {
	name, file   string
	right, wrong string
	// kept is the scenario that guards against it, if the core once had this bug.
	kept string
}

var bugs = []bug{
	// Leases.
	{
		name: "release-before-deletion-ends", file: "domain/core/lease.go",
		right: "} else if l.holders.Len() == 0 {", wrong: "} else {",
	},
	{
		name: "logs-hold-no-lease", file: "domain/core/app.go",
		right: "p.release(a, forFiles)\n\t\tp.hold(a, forLogs)", wrong: "p.release(a, forFiles)\np.release(a, forLogs)",
	},
	{
		name: "failed-deletion-counted-as-done", file: "domain/core/entity.go",
		right: `if done.Err == nil || owner != 0 && e.progress().failures+1 >= cleanupAttempts {`, wrong: `if true {`,
	},
	{
		name: "failed-scrub-counted-as-done", file: "domain/core/lease.go",
		right: `case done.Err != nil:`, wrong: `case done.Err != nil && l.state == domain.LeaseClaiming:`,
	},
	{
		name: "submitter-named-like-a-pool-account", file: "domain/core/allocator.go",
		right: "switch l := p.byUser[a.tenant.User]; {",
		wrong: `l := p.byUser[a.tenant.User]
		if n, err := strconv.Atoi(strings.TrimPrefix(a.tenant.User, "user")); err == nil && l == nil && p.byUID[domain.UID(n)] != nil && p.byUID[domain.UID(n)].state.Bound() {
			l = p.byUID[domain.UID(n)]
		}
		switch {`,
	},
	{
		name: "lease-used-before-it-is-claimed", file: "domain/core/allocator.go",
		right: "case l != nil && l.state != domain.LeaseClaiming:", wrong: "case l != nil:",
	},
	{
		name: "restart-frees-leased-uids", file: "domain/core/recover.go",
		right: "delete(neverUsed, l.tenant.UID)", wrong: "",
	},
	{
		name: "restart-ignores-dirty-uids", file: "domain/core/recover.go",
		right: "c.withhold(survey.Occupied)", wrong: "",
	},
	{
		name: "private-cache-under-a-pool", file: "domain/core/localize.go",
		right: "case visibility == domain.Private && a.tenant.UID == 0 && !a.formerAccount && !upload:", wrong: "case visibility == domain.Private && !upload:",
	},
	{
		name: "pooled-cache-for-all-submitters", file: "domain/core/pooled.go",
		right: "kinKey{user: r.entry.Tenant.User, tag: r.tag}", wrong: "kinKey{tag: r.tag}",
	},
	{
		name: "download-outlives-its-lease", file: "domain/core/pooled.go",
		right: "r.state != domain.ResourceFetching && !r.awaits(domain.OpFetch)", wrong: "true",
	},
	{
		name: "one-copy-for-two-sources", file: "domain/core/pooled.go",
		right: "&& *other != source {", wrong: "&& *other != source && i < 0 {",
	},

	// Durability.
	{
		name: "everything-waits-for-the-store", file: "ports/driver/stall.go",
		right: "s.seconds <= s.patience()", wrong: "true",
	},
	{
		name: "deletions-wait-for-the-store", file: "ports/host.go",
		right: "Proceeds, Host.RemoveContainer)", wrong: "Waits, Host.RemoveContainer)",
	},
	{
		name: "scrub-waits-for-the-store", file: "ports/host.go", kept: "scenarios/sim/regressions/scrub-waits-for-the-room-that-it-makes.scenario",
		right: "Proceeds, Host.Scrub)", wrong: "Waits, Host.Scrub)",
	},
	{
		name: "caches-keep-the-stores-room", file: "domain/core/eviction.go", kept: "scenarios/sim/regressions/caches-fill-the-stores-disk.scenario",
		right: "if c.isStalled() {\n\t\treturn 0\n\t}", wrong: "",
	},
	{
		name: "exit-code-removed-before-it-is-stored", file: "ports/driver/stall.go",
		right: "e.KeepStatus = true", wrong: "",
	},
	{
		name: "reply-before-persist", file: "ports/driver/driver.go",
		right: "case domain.Changed:", wrong: "case domain.Changed:\ncase domain.Reply:\nd.perform(effect)",
	},
	{
		name: "launch-before-persist", file: "ports/driver/driver.go",
		right: "case domain.Changed:", wrong: "case domain.Changed:\ncase domain.Launch:\nd.perform(effect)",
	},
	{
		name: "failed-commit-counted-as-durable", file: "ports/driver/journal.go",
		right: "if result != nil {", wrong: "if result != nil && false {",
	},
	{
		name: "launch-repeated-after-a-reboot", file: "domain/core/review.go",
		right: "if since.rebooted && ct.state == domain.ContainerLaunching {", wrong: "if false && ct.state == domain.ContainerLaunching {",
	},
	{
		name: "launch-handles-reused-after-a-restart", file: "domain/core/recover.go",
		right: "c.lastHandle = max(c.lastHandle, program.Launch)", wrong: "",
	},

	// Containers.
	{
		name: "kill-in-mid-launch-is-dropped", file: "domain/core/ending.go",
		right: "case ct.state == domain.ContainerLaunching || ct.state == domain.ContainerRunning:", wrong: "case ct.state == domain.ContainerRunning:",
	},
	{
		name: "signal-does-not-wait-for-the-launch", file: "domain/core/container.go",
		right: "case domain.ContainerCancelling:\n\t\tif ct.idle() {", wrong: "case domain.ContainerCancelling:\n\t\tif ct.flight = nil; true {",
	},
	{
		name: "exit-code-replaces-the-reason", file: "domain/core/outcome.go",
		right: "if ct.outcome == nil {", wrong: "if true {",
	},
	{
		name: "failed-await-read-as-an-exit", file: "domain/core/ending.go",
		right: `case done.Err != nil:`, wrong: `case false:`,
	},
	{
		name: "leftovers-killed-at-once", file: "domain/core/ending.go",
		right: "ct.await(c, true)", wrong: "ct.await(c, true)\nct.send(c, domain.SignalKill)",
	},
	{
		name: "grace-counted-before-the-signal", file: "domain/core/ending.go",
		right: "hostPatience+ct.grace(c)", wrong: "ct.grace(c)",
	},
	{
		name: "retired-token-accepted-again", file: "domain/core/requests.go",
		right: "case c.find(id.Subject()) != nil:", wrong: "case c.containers[id.Subject()] != nil:",
	},
	{
		name: "completion-dropped-after-a-lost-heartbeat", file: "domain/core/node.go",
		right: "if n.failures > 0 {\n\t\tn.News", wrong: "if false {\n\t\tn.News",
	},

	// Resources.
	{
		name: "held-resource-evicted", file: "domain/core/resource.go",
		right: "if !held && r.idle() {", wrong: "if r.idle() {",
	},
	{
		name: "removal-does-not-wait-for-the-download", file: "domain/core/app.go",
		right: "if a.resources.Len() == 0 {", wrong: "if true {",
	},
	{
		name: "cache-trusted-after-a-reboot", file: "domain/core/review.go",
		right: "case since.rebooted: //", wrong: "case false: //",
	},

	// The shared cache and the disks.
	{
		name: "anything-readable-is-published", file: "domain/core/upload.go",
		right: "case visibility != domain.Public && !o.Owned && !o.Public:", wrong: "case visibility != domain.Public && false:",
	},
	{
		name: "off-switch-forgotten-at-a-restart", file: "domain/core/upload.go",
		right: "case !c.config.SharedCache.Allows(r.entry.Visibility):", wrong: "case false:",
	},
	{
		name: "cleanup-does-not-wait-for-the-upload", file: "domain/core/resource.go",
		right: "r.state == domain.ResourceGone || r.entry.Staged() && !r.isOffered()", wrong: "r.state == domain.ResourceGone || r.state == domain.ResourcePublishing || r.entry.Staged() && !r.isOffered()",
	},
	{
		name: "unpacked-hit-is-uploaded", file: "domain/core/localize.go",
		right: " && request.Source.Type == domain.File {", wrong: " {",
	},
	{
		name: "staged-entry-outlives-its-application", file: "domain/core/app.go",
		right: "case r.state == domain.ResourceReady && !r.entry.Staged(),", wrong: "case r.state == domain.ResourceReady,",
	},
	{
		name: "directory-limit-ignores-subdirectories", file: "domain/core/caches.go",
		right: "max(limit-domain.ShelvesPerShelf, 1)", wrong: "limit",
	},

	// Tags and limits.
	{
		name: "failed-lookup-falls-to-the-default-tag", file: "domain/core/tagging.go",
		right: `case done.Err != nil: //`, wrong: `case false: //`,
	},
	{
		name: "cache-crosses-tags", file: "domain/core/caches.go",
		right: "tag: tag, marked", wrong: "marked",
	},
	{
		name: "neighbours-memory-counts-against-a-container", file: "domain/core/monitor.go",
		right: "ct.enforceLimits(c, m)", wrong: "m.Memory.Settled = memory\nct.enforceLimits(c, m)",
	},

	// These were real.
	{
		name: "token-replay-after-clock-set-back", file: "domain/core/requests.go",
		right: " || !spec.Expires.After(c.node.stored.Forgotten)", wrong: "",
		kept: "scenarios/sim/regressions/token-replay-after-clock-set-back.scenario",
	},
	{
		name: "resource-id-reused-after-power-loss", file: "domain/core/recover.go",
		right: "if stored.LastResource == 0 { // a lost store may have used any id below this\n" +
			"\t\tstored.Began, stored.LastResource = c.now.Truncate(time.Millisecond), domain.ResourceID(max(c.now.UnixMilli(), 0))\n" +
			"\t\tfor _, entry := range cached { // the clock may have been set back\n" +
			"\t\t\tstored.LastResource = max(stored.LastResource, entry.ID+lostResources)\n\t\t}",
		wrong: "stored.LastResource, _ = 0, time.Second\nfor id := range c.caches.byID {\nstored.LastResource = max(stored.LastResource, id)",
		kept:  "scenarios/sim/regressions/resource-id-reused-after-power-loss.scenario",
	},
	{
		name: "resource-id-reused-after-a-lost-store", file: "domain/core/recover.go",
		right: "if stored.LastResource == 0 {", wrong: "if false {",
		kept: "scenarios/sim/regressions/resource-id-reused-after-a-lost-store.scenario",
	},

	// Logs and the shuffle.
	{
		name: "missed-logs-reported-as-a-success", file: "domain/core/aggregate.go",
		right: " && saved.Missed == \"\":\n\t\ta.logs.Partial", wrong: ":\na.logs.Partial",
	},
	{
		name: "unwanted-logs-deleted-with-the-saved", file: "domain/core/aggregate.go",
		right: "a.logs.Partial = saved.Unwanted > 0\n\t\ta.logs.Receipt = saved.Receipt", wrong: "",
	},
	{
		name: "late-logs-deleted-with-the-saved", file: "domain/core/receipt.go",
		right: "removal.Receipt = a.logs.Receipt", wrong: "",
	},
	{
		name: "logs-deleted-after-a-failed-upload", file: "domain/logs.go",
		right: "a.Status == LogsSucceeded && !a.Partial", wrong: `a.Status != "" && !a.Partial`,
	},
	{
		name: "found-logs-get-no-retention", file: "domain/core/review.go",
		right: `a.moveBecause(c, onFinish, "what it left has no record, and is kept for its retention")`, wrong: "a.state = domain.AppRetained",
	},
	{
		name: "found-logs-taken-for-saved", file: "domain/core/aggregate.go",
		right: `a.tell(c, domain.LogsFailed, fmt.Sprintf("The node has found`, wrong: `a.tell(c, domain.LogsSucceeded, fmt.Sprintf("The node has found`,
	},
	{
		name: "retention-runs-on-through-a-return", file: "domain/core/app.go",
		right: "a.since = c.now", wrong: "a.since = cmp.Or(a.since, c.now)",
	},
	{
		name: "mended-disk-left-out-of-the-upload", file: "domain/core/placing.go",
		right: "ct.app.useLogDirs(c, logs)", wrong: "",
	},
	{
		name: "verdict-lost-on-an-unhealthy-node", file: "domain/core/lognews.go",
		right: "a.logUpload.Telling = tell && (a.logs.Untold || n.StatusesAccepted)", wrong: "a.logUpload.Telling = tell && a.logs.Untold",
	},
	{
		name: "failure-of-logs-hidden-by-a-return", file: "domain/core/lognews.go", kept: "scenarios/sim/regressions/failure-of-logs-hidden-by-a-return.scenario",
		right: "earlier.logs.Status == domain.LogsFailed", wrong: "false",
	},
	{
		name: "running-application-kept-alive", file: "domain/core/app.go",
		right: "if a.over && a.state.Ended() &&", wrong: "if a.state.Ended() &&",
	},
	{
		name: "upload-stamped-anew-at-each-attempt", file: "domain/core/aggregate.go",
		right: "if a.logs.Stamp.IsZero() {", wrong: "if true {",
	},
	{
		name: "shuffle-secret-overwritten-after-a-restart", file: "domain/core/recover.go",
		right: "c.lastHandle = max(c.lastHandle, a.services.Launch, a.logs.Credentials)", wrong: "",
	},
	{
		name: "second-service-loses-the-first-secret", file: "domain/core/services.go",
		right: ", Inherits: had.Launch}", wrong: "}",
	},
	{
		name: "registration-answered-unstored", file: "domain/core/services.go",
		right: "c.write(domain.Save{Record: record})", wrong: "",
	},
	{
		name: "registration-forgotten-at-a-restart", file: "domain/core/services.go",
		right: "return errNoApp\n\t}\n\ta.entries.put(record)", wrong: "return errNoApp\n}",
	},
	{
		name: "old-success-covers-new-logs", file: "domain/core/review.go",
		right: `!c.config.Aggregation.Enabled && a.logs.Status != "":`, wrong: "!c.config.Aggregation.Enabled && a.logs.Status.Pending():",
	},

	// Changes to containers, the queue and health.
	{
		name: "late-signal-hits-the-next-run", file: "domain/core/relaunch.go", kept: "scenarios/sim/regressions/late-signal-hits-the-next-run.scenario",
		right: "case !ct.idle() || ct.awaits(domain.OpSendSignal):", wrong: "case !ct.idle():",
	},
	{
		name: "stop-lost-in-a-restart", file: "domain/core/ending.go",
		right: "case ct.outcome == nil: //", wrong: "case false: //",
	},
	{
		name: "resize-forgotten-in-a-crash", file: "domain/core/recover.go",
		right: "ct.Unsized = ct.state >= domain.ContainerLaunching", wrong: "",
	},
	{
		name: "next-program-leaks-its-credentials", file: "domain/core/container.go",
		right: "ct.endCourse(c)", wrong: "",
	},
	{
		name: "completion-lost-on-an-unhealthy-node", file: "domain/core/node.go",
		right: "if !n.StatusesAccepted {", wrong: "if false {",
	},
	{
		name: "container-runs-again-after-a-lost-store", file: "domain/core/requests.go",
		right: "case c.predatesStore(spec):", wrong: "case false:",
	},
	{
		name: "neighbour-killed-for-a-full-disk", file: "domain/core/filler.go",
		right: "if takenBy[worst.user] < max(-short.room(), min(short.total/100, short.free), short.least) {", wrong: "if false {",
	},

	// Images.
	{
		name: "manifest-shared-between-tenants", file: "domain/core/image.go",
		right: "ct.spec.Image.Manifest, domain.Application)", wrong: "ct.spec.Image.Manifest, domain.Public)",
	},
	{
		name: "anothers-answer-stands-in-for-the-registry", file: "domain/core/image.go",
		right: "a.User == user && a.Manifest == r.source", wrong: "a.Manifest == r.source",
	},
	{
		name: "layers-not-held-after-a-restart", file: "domain/core/recover.go",
		right: "ct.pulled = append(ct.pulled, r)\n\t\tct.joinHolders(c, r)", wrong: "ct.pulled = append(ct.pulled, r)",
	},
	{
		name: "new-program-keeps-the-old-image", file: "domain/core/relaunch.go",
		right: "next.Retry, next.Image", wrong: "next.Retry, spec.Image",
	},

	// GPUs.
	{
		name: "gpu-freed-before-its-processes-end", file: "domain/core/gpus.go",
		right: "if ct.state.Complete() || ct.awaitsGPUs()", wrong: "if ct.outcome != nil || ct.awaitsGPUs()",
	},
	{
		name: "restart-frees-leased-gpus", file: "domain/core/container.go",
		right: "claim: claimFrom(r.GPUs),", wrong: "",
	},
	{
		name: "gpus-launched-before-they-are-stored", file: "domain/core/container.go",
		right: "Course: ct.course, GPUs: ct.gpus(),", wrong: "Course: ct.course,",
	},
	{
		name: "lost-store-loses-a-gpu", file: "domain/core/lease.go",
		right: "c.freeStrayGPUs(l.tenant.UID)", wrong: "",
	},

	// The registry.
	{
		name: "record-purged-outside-its-owners-home", file: "domain/registry/tie.go",
		right: "return inHome && path != home && slices.Contains(homes, home)", wrong: "return inHome && path != home && len(homes) > 0",
	},
	{
		name: "new-resourcemanager-believed-at-once", file: "domain/registry/tie.go",
		right: "return app.Cluster == r.ManagerID ||", wrong: "return app.Cluster <= r.ManagerID ||",
	},
	{
		name: "purge-takes-a-live-child", file: "domain/registry/purge.go",
		right: "node.Standing == Empty && doomed[node.Path.Parent()]", wrong: "doomed[node.Path.Parent()]",
	},
}
