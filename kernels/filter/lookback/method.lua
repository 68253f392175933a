-- 1. reset   zero the total, and a state for each block
-- 2. select  read 20 bytes a feature, look back for the block's first slot, and write 4 a survivor
local clear = use("clear")
local dispatch = use("dispatch")
local features = use("select/features").boxes_and_attrs
local lookback = use("lookback")
local passes = use("select/passes")
local tuning = use("select/tuning")

local WORKGROUP = 256
local OTHER_ITERATIONS = 3 -- for a late block, besides one for each subgroup's stretch of it

local function plan(job, tune, device)
  local defines, why = tuning.defines(tune.workgroup, tune.items, "ballot", device)
  if not defines then
    return nil, why
  end
  local block = tune.workgroup * tune.items
  local blocks = dispatch.divide_up(job.n, block)
  local chunks, why_not = passes.chunks(job, features, block, device)
  local iterations = tune.workgroup // defines.SUBGROUP + OTHER_ITERATIONS
  why_not = why_not or lookback.objection(blocks, iterations, tune, device)
  if why_not then
    return nil, why_not
  end
  local list = { clear({ { "total", 1 }, { "states", blocks } }, device) }
  for _, chunk in ipairs(chunks) do
    list[#list + 1] = passes.test(features, chunk, {
      name = "select",
      shader = "select.comp",
      defines = dispatch.merge(defines, { PATIENCE = tune.patience }),
      outputs = { "survivors", "total", "states" },
      cost = { bytes = 4 * passes.survivors(job, chunk.count) },
    }, device)
  end
  return { scratch = { states = 4 * blocks }, passes = list }
end

return {
  summary = "One pass in order: each block looks back for the survivors before it",
  atomics = "workgroup",
  ordered = true,
  dynamic = true,
  tunables = {
    workgroup = dispatch.workgroups(WORKGROUP),
    items = tuning.items(features),
    patience = lookback.PATIENCE,
  },
  defaults = dispatch.fit_subgroups(WORKGROUP),
  plan = plan,
}
