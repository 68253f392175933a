-- 1. reset      zero the total
-- 2. filter     read 12 bytes a feature; one global atomic and 4 bytes written a survivor
-- 3. prepare    size the indirect dispatches; zero the counts and the sums
-- 4. count      indirect. Read 12 bytes a survivor; three global atomics each
-- 5. scan       counts to starts and cursors
-- 6. scatter    indirect. Read 12 bytes a survivor and write 4; one global atomic each
-- 7. centroids  divide each tile's sums by its count
local dispatch = use("dispatch")
local frame = use("frame/plan")

return {
  summary = "Filter, count and scatter, each with global atomics for every feature",
  atomics = "global",
  ordered = false,
  dynamic = true,
  tunables = { workgroup = dispatch.workgroups(256) },
  defaults = dispatch.fit_workgroup(256),
  plan = function(job, tune, device)
    local defines, kept = { WORKGROUP = tune.workgroup }, frame.survivors(job)
    return frame.plan(job, {
      filter_block = tune.workgroup,
      block = tune.workgroup,
      filter = {
        defines = defines,
        cost = { bytes = 12 * job.n + 4 * kept, atomics = kept, addresses = 1 },
      },
      count = {
        defines = defines,
        bind = { frame.GRID, "sums", "launch", "survivors", "points", "counts" },
        cost = { bytes = 12 * kept, atomics = 3 * kept, addresses = 3 * job.tiles },
      },
      scatter = {
        defines = defines,
        bind = { frame.GRID, "cursor", "launch", "survivors", "points", "binned" },
        cost = { bytes = 16 * kept, atomics = kept, addresses = job.tiles, scattered = kept },
      },
    }, device)
  end,
}
