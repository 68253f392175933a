-- A sample sort: common/buckets/plan.lua has its passes.
local key = use("radix/key")
local plan_buckets = use("buckets/plan")
local shapes = use("buckets/shapes")

return {
  summary = "Group each block by splitters from a sample, then sort each bucket in shared memory",
  atomics = "workgroup",
  ordered = true,
  dynamic = true,
  handles = key.HANDLES,
  tunables = shapes.tunables,
  defaults = function(job, tune, device)
    return shapes.defaults(job.n, tune, device)
  end,
  plan = function(job, tune, device)
    return plan_buckets(key.spec(job), tune, device)
  end,
}
