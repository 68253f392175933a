-- 1. reset    zero the counts
-- 2. count    read 8 bytes a feature; one global atomic each
-- 3. scan     counts to starts and cursors
-- 4. scatter  read 8 bytes and write 4; one global atomic each
local dispatch = use("dispatch")
local scan = use("wgsl/scan")

return {
  summary = "Count and scatter, one global atomic per feature, in WGSL",
  atomics = "global",
  ordered = false,
  dynamic = true,
  tunables = { workgroup = dispatch.workgroups(256) },
  defaults = dispatch.fit_workgroup(256),
  plan = function(job, tune, device)
    local function pass(entry, bind, bytes, scattered)
      return {
        name = entry,
        shader = "bin.wgsl",
        entry = entry,
        defines = { WORKGROUP = tune.workgroup },
        groups = dispatch.fold(dispatch.divide_up(job.n, tune.workgroup), device),
        bind = bind,
        cost = { bytes = bytes, atomics = job.n, addresses = job.tiles, scattered = scattered },
      }
    end
    local plan = {
      scratch = { cursor = 4 * job.tiles },
      passes = {
        { name = "reset", fill = "counts", value = 0 },
        pass("count", { "grid", "points", "counts" }, 8 * job.n, 0),
      },
    }
    local starts = { input = "counts", output = "starts", copy = "cursor", count = job.tiles }
    scan.add(plan, starts, device)
    local bind = { "grid", "points", "cursor", "binned" }
    table.insert(plan.passes, pass("scatter", bind, 12 * job.n, job.n))
    return plan
  end,
}
