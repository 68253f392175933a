-- For few keys: common/lists/plan.lua has its passes.
local key = use("radix/key")
local lists = use("lists/plan")

return {
  summary = "For few keys: sort each block in shared memory, and merge them all in one pass",
  atomics = "workgroup",
  ordered = true,
  dynamic = true,
  handles = key.HANDLES,
  tunables = lists.TUNABLES,
  defaults = function(job, tune, device)
    return lists.defaults(job.n, tune, device)
  end,
  plan = function(job, tune, device)
    return lists.plan(key.spec(job), tune, device)
  end,
}
