-- As bin/global, but the lanes of a subgroup that share a tile make one atomic between them. That
-- helps where neighbours share tiles, or tiles are few.
--
-- 1. reset    zero the counts
-- 2. count    read 8 bytes a feature
-- 3. scan     counts to starts and cursors
-- 4. scatter  read 8 bytes and write 4
local dispatch = use("dispatch")
local plain = use("bin/plain")

return {
  summary = "Count and scatter, with atomics combined per subgroup",
  atomics = "subgroup",
  ordered = false,
  dynamic = true,
  tunables = { workgroup = dispatch.workgroups(256), subgroup = dispatch.SUBGROUPS },
  defaults = dispatch.fit_subgroups(256),
  plan = function(job, tune, device)
    local size, why = dispatch.subgroup_size(tune, device)
    if not size then
      return nil, why
    end
    local bits = dispatch.round_up(dispatch.bits_for(job.tiles), 2)
    return plain(job, {
      block = tune.workgroup,
      subgroup = size,
      defines = { WORKGROUP = tune.workgroup, SUBGROUP = size, TILE_BITS = bits },
      atomics = dispatch.divide_up(job.n, size) * math.min(size, job.tiles),
    }, device)
  end,
}
