-- The passes that test the filter's input through filter.wgsl, one for each chunk that fits a
-- binding.
local dispatch = use("dispatch")
local features = use("select/features").boxes_and_attrs
local passes = use("select/passes")

local filter = {}

local BOX_BYTES, ATTR_BYTES = 16, 4

-- Adds passes and constants to `plan`, and returns it; or returns nil and the reason. `spec` has a
-- pass's `name`, `shader` and `defines`; `block`, the features of one workgroup; `outputs`, bound
-- from binding 4 up; and `cost(count)`, what a pass does besides reading `count` features.
function filter.add(plan, job, spec, device)
  local chunks, why = passes.chunks(job, features, spec.block, device)
  if not chunks then
    return nil, why
  end
  plan.constants = plan.constants or {}
  for i, chunk in ipairs(chunks) do
    local name, cost = "chunk " .. i, spec.cost(chunk.count)
    plan.constants[name] = { chunk.first, chunk.count }
    cost.bytes = cost.bytes + (BOX_BYTES + ATTR_BYTES) * chunk.count
    table.insert(plan.passes, {
      name = spec.name,
      shader = spec.shader,
      defines = spec.defines,
      groups = dispatch.fold(dispatch.divide_up(chunk.count, spec.block), device),
      bind = dispatch.append({
        "query",
        name,
        { "boxes", offset = BOX_BYTES * chunk.first, size = BOX_BYTES * chunk.count },
        { "attrs", offset = ATTR_BYTES * chunk.first, size = ATTR_BYTES * chunk.count },
      }, spec.outputs),
      cost = cost,
    })
  end
  return plan
end

return filter
