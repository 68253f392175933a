-- 1. reset   zero the total
-- 2. filter  read 20 bytes a feature; one global atomic and 4 bytes a survivor
local dispatch = use("dispatch")
local filter = use("wgsl/filter")
local passes = use("select/passes")

return {
  summary = "One global atomic per survivor, in WGSL",
  atomics = "global",
  ordered = false,
  dynamic = true,
  tunables = { workgroup = dispatch.workgroups(256) },
  defaults = dispatch.fit_workgroup(256),
  plan = function(job, tune, device)
    return filter.add({ passes = { { name = "reset", fill = "total", value = 0 } } }, job, {
      name = "filter",
      shader = "filter.wgsl",
      defines = { WORKGROUP = tune.workgroup },
      block = tune.workgroup,
      outputs = { "total", "survivors" },
      cost = function(count)
        local survivors = passes.survivors(job, count)
        return { bytes = 4 * survivors, atomics = survivors, addresses = 1 }
      end,
    }, device)
  end,
}
