-- Each workgroup counts in shared memory and touches each global counter once. An entry is one box
-- in one tile.
--
-- 1. reset    zero the counts
-- 2. count    read 16 bytes a box
-- 3. scan     counts to starts and cursors
-- 4. scatter  read 16 bytes a box, count again, reserve each tile's run, write 4 bytes an entry
local counters_for = use("bin/counters")
local dispatch = use("dispatch")
local plan = use("boxes/plan")

local SWEEPS, WALKS = 2, 2 -- of the scatter: over the counters, and over each box

return {
  summary = "Count and scatter, with counts and cursors privatised per workgroup",
  atomics = "workgroup",
  ordered = false,
  tunables = { workgroup = dispatch.workgroups(512), items = { 8, 1, 2, 4, 16 } },
  defaults = dispatch.fit_workgroup(512),
  plan = function(job, tune, device)
    local counters, why = counters_for(job, "counters", 4, device)
    if not counters then
      return nil, why
    end
    local block = tune.workgroup * tune.items
    local sweep = job.tiles // tune.workgroup + 2
    local walk = tune.items * ((job.largest_box or 1) + 3)
    return plan(job, {
      block = block,
      defines = { WORKGROUP = tune.workgroup, ITEMS = tune.items, COUNTERS = counters },
      atomics = math.min(dispatch.divide_up(job.n, block) * job.tiles, job.capacity),
      loops = SWEEPS * sweep + WALKS * walk,
    }, device)
  end,
}
