-- Planning that every selection shares: chunks of the input, and the passes that test them.
local dispatch = use("dispatch")

local passes = {}

local FIRST_OUTPUT_BINDING = 3

-- Passes are planned before the survivors are counted, so costs go by the share that was asked for,
-- or by half where the problem has no such axis.
function passes.survivors(job, count)
  return math.floor(count * (job.survival or 0.5))
end

function passes.gcd(a, b)
  while b > 0 do
    a, b = b, a % b
  end
  return a
end

-- Cuts the largest input into chunks of { first, count } that fit a binding, each but the last a
-- multiple of `step`. Returns nil and the reason where no cutting helps.
function passes.chunks(job, features, step, device)
  local limit = device.max_binding_bytes
  local room = job.room or job.n
  local output = 4 * math.max(room, job.n - room)
  if output > limit then
    return nil, ("the output needs %d bytes in one binding; the limit is %d"):format(output, limit)
  end
  local size = limit
  for _, array in ipairs(features.arrays) do
    size = math.min(size, limit // array[2])
  end
  if size < job.n then
    local aligned = math.max(device.alignment // 4, 1)
    step = step * aligned // passes.gcd(step, aligned)
    size = size - size % step
    if size == 0 then
      return nil, ("a binding of %d bytes cannot hold a chunk of %d features"):format(limit, step)
    end
  end
  local chunks = {}
  for first = 0, job.n - 1, math.max(size, 1) do
    chunks[#chunks + 1] = { first = first, count = math.min(size, job.n - first) }
  end
  return chunks
end

-- The defines of a shader that includes features.glsl, given its own.
function passes.defines(features, own)
  return dispatch.merge(own, { [features.define] = true }, features.defines)
end

-- A pass that tests one chunk. `spec` has a pass's `name`, `shader`, `defines`, `cost` and perhaps
-- `indirect`; and `outputs`, which are bound from binding 3 up. The cost gains the bytes of the
-- features that are read, which are all of the chunk unless `reads` says how many.
function passes.test(features, chunk, spec, device)
  local bind, bytes = { features.block }, spec.cost.bytes
  for _, array in ipairs(features.arrays) do
    local name, stride = table.unpack(array)
    bind[#bind + 1] = { name, offset = stride * chunk.first, size = stride * chunk.count }
    bytes = bytes + stride * (spec.reads or chunk.count)
  end
  dispatch.append(bind, features.tables or {})
  for i, output in ipairs(spec.outputs) do
    local range = type(output) == "string" and { output } or output
    bind[#bind + 1] = dispatch.merge({ binding = FIRST_OUTPUT_BINDING + i - 1 }, range)
  end
  local taken = spec.defines.WORKGROUP * (spec.defines.ITEMS or 1) * (spec.defines.ROUNDS or 1)
  local groups = dispatch.fold(dispatch.divide_up(chunk.count, taken), device)
  return {
    name = spec.name,
    shader = spec.shader,
    defines = passes.defines(features, spec.defines),
    subgroup = spec.defines.SUBGROUP,
    groups = not spec.indirect and groups or nil,
    indirect = spec.indirect,
    push = { chunk.first, chunk.count },
    bind = bind,
    cost = dispatch.merge(spec.cost, { bytes = bytes }),
  }
end

return passes
