-- 1. reset   zero the total
-- 2. filter  read 20 bytes a feature; one global atomic and 4 bytes a survivor
local dispatch = use("dispatch")
local features = use("select/features").boxes_and_attrs
local passes = use("select/passes")

return {
  summary = "One global atomic per survivor, in WGSL",
  atomics = "global",
  ordered = false,
  dynamic = true,
  tunables = { workgroup = dispatch.workgroups(256) },
  defaults = dispatch.fit_workgroup(256),
  plan = function(job, tune, device)
    local chunks, why = passes.chunks(job, features, 1, device)
    if not chunks then
      return nil, why
    end
    local plan = { constants = {}, passes = { { name = "reset", fill = "total", value = 0 } } }
    for i, chunk in ipairs(chunks) do
      local start, survivors = "chunk " .. i, passes.survivors(job, chunk.count)
      local pass = passes.test(features, chunk, {
        name = "filter",
        shader = "filter.wgsl",
        defines = { WORKGROUP = tune.workgroup },
        outputs = { "survivors", "total", start },
        cost = { bytes = 4 * survivors, atomics = survivors, addresses = 1 },
      }, device)
      plan.constants[start], pass.push = { chunk.first }, nil -- WGSL has no push constants
      table.insert(plan.passes, pass)
    end
    return plan
  end,
}
