-- Each workgroup counts in shared memory and touches each global counter once. That removes the
-- contention, but the scatter's writes are still 4 bytes here and 4 there.
--
-- 1. reset    zero the counts
-- 2. count    read 8 bytes a feature
-- 3. scan     counts to starts and cursors
-- 4. scatter  read 8 bytes and write 4
local dispatch = use("dispatch")
local plain = use("bin/plain")

return {
  summary = "Count and scatter, with counts and cursors privatised per workgroup",
  atomics = "workgroup",
  ordered = false,
  tunables = { workgroup = dispatch.workgroups(256), items = { 16, 1, 2, 4, 8, 32 } },
  defaults = dispatch.fit_workgroup(256),
  plan = function(job, tune, device)
    local room = device.max_shared_bytes // 4
    if job.tiles > room then
      return nil, ("shared memory holds counters for only %d tiles"):format(room)
    end
    local block = tune.workgroup * tune.items
    local counters = math.min(dispatch.power_of_two_above(math.max(job.tiles, 256)), room)
    return plain(job, {
      block = block,
      defines = { WORKGROUP = tune.workgroup, ITEMS = tune.items, COUNTERS = counters },
      atomics = dispatch.divide_up(job.n, block) * math.min(block, job.tiles),
    }, device)
  end,
}
