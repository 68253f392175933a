-- Each workgroup counts in shared memory and touches each global counter once. An entry is one box
-- in one tile.
--
-- 1. reset    zero the counts
-- 2. count    read 16 bytes a box
-- 3. scan     counts to starts and cursors
-- 4. scatter  read 16 bytes a box, count again, reserve each tile's run, write 4 bytes an entry
local dispatch = use("dispatch")
local plan = use("boxes/plan")

local FEWEST_COUNTERS = 256 -- so that small grids share one shader
local SWEEPS, WALKS = 2, 2 -- of the scatter: over the counters, and over each box

return {
  summary = "Count and scatter, with counts and cursors privatised per workgroup",
  atomics = "workgroup",
  ordered = false,
  tunables = { workgroup = dispatch.workgroups(512), items = { 8, 1, 2, 4, 16 } },
  defaults = dispatch.fit_workgroup(512),
  plan = function(job, tune, device)
    local room = device.max_shared_bytes // 4
    if job.tiles > room then
      return nil, ("shared memory holds counters for only %d tiles"):format(room)
    end
    local block = tune.workgroup * tune.items
    local counters = dispatch.power_of_two_above(math.max(job.tiles, FEWEST_COUNTERS))
    local sweep = job.tiles // tune.workgroup + 2
    local walk = tune.items * ((job.largest_box or 1) + 3)
    return plan(job, {
      block = block,
      defines = {
        WORKGROUP = tune.workgroup,
        ITEMS = tune.items,
        COUNTERS = math.min(counters, room),
      },
      atomics = math.min(dispatch.divide_up(job.n, block) * job.tiles, job.capacity),
      loops = SWEEPS * sweep + WALKS * walk,
    }, device)
  end,
}
