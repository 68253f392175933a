-- The plain selections, which take one feature an invocation.
local dispatch = use("dispatch")
local passes = use("select/passes")
local scan = use("scan")

local plain = {}

-- Appends with one global atomic for each survivor or, given its size, for each subgroup.
local function append(features, job, defines, device)
  local chunks, why = passes.chunks(job, features, 1, device)
  if not chunks then
    return nil, why
  end
  local list = { { name = "reset", fill = "total", value = 0 } }
  for _, chunk in ipairs(chunks) do
    local survivors = passes.survivors(job, chunk.count)
    local atomics = math.min(survivors, dispatch.divide_up(chunk.count, defines.SUBGROUP or 1))
    list[#list + 1] = passes.test(features, chunk, {
      name = "select",
      shader = defines.SUBGROUP and "select/subgroup.comp" or "select/global.comp",
      defines = defines,
      outputs = { "survivors", "total" },
      cost = { bytes = 4 * survivors, atomics = atomics, addresses = 1 },
    }, device)
  end
  return { passes = list }
end

function plain.global(features)
  return function(job, tune, device)
    return append(features, job, { WORKGROUP = tune.workgroup }, device)
  end
end

function plain.subgroup(features)
  return function(job, tune, device)
    local size, why = dispatch.subgroup_size(tune, device)
    if not size then
      return nil, why
    end
    return append(features, job, { WORKGROUP = tune.workgroup, SUBGROUP = size }, device)
  end
end

function plain.scan(features)
  return function(job, tune, device)
    local chunks, why = passes.chunks(job, features, 1, device)
    if not chunks then
      return nil, why
    end
    local defines = { WORKGROUP = tune.workgroup }
    local plan = { scratch = { flags = 4 * job.n, slots = 4 * job.n }, passes = {} }
    for i, chunk in ipairs(chunks) do
      plan.passes[i] = passes.test(features, chunk, {
        name = "flag",
        shader = "select/flag.comp",
        defines = defines,
        outputs = { "flags" },
        cost = { bytes = 4 * chunk.count },
      }, device)
    end
    scan.add(plan, { input = "flags", output = "slots", total = "total", count = job.n }, device)
    table.insert(plan.passes, {
      name = "scatter",
      shader = "select/scatter.comp",
      defines = defines,
      groups = dispatch.fold(dispatch.divide_up(job.n, tune.workgroup), device),
      push = { job.n },
      bind = { "flags", "slots", "survivors" },
      cost = { bytes = 4 * job.n + 8 * passes.survivors(job, job.n) },
    })
    return plan
  end
end

return plain
