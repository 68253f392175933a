-- Each workgroup counts in shared memory and touches each global counter once. That removes the
-- contention, but the scatter's writes are still 4 bytes here and 4 there.
--
-- 1. reset    zero the counts
-- 2. count    read 8 bytes a feature
-- 3. scan     counts to starts and cursors
-- 4. scatter  read 8 bytes and write 4
local counters_for = use("bin/counters")
local dispatch = use("dispatch")
local plain = use("bin/plain")

return {
  summary = "Count and scatter, with counts and cursors privatised per workgroup",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = { workgroup = dispatch.workgroups(256), items = { 16, 1, 2, 4, 8, 32 } },
  defaults = dispatch.fit_workgroup(256),
  plan = function(job, tune, device)
    local counters, why = counters_for(job, "counters", 4, device)
    if not counters then
      return nil, why
    end
    local block = tune.workgroup * tune.items
    return plain(job, {
      block = block,
      defines = { WORKGROUP = tune.workgroup, ITEMS = tune.items, COUNTERS = counters },
      atomics = dispatch.divide_up(job.n, block) * math.min(block, job.tiles),
    }, device)
  end,
}
