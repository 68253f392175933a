-- Plans for the harness's own kernels. Each is a function of a job and the device.
local dispatch = use("dispatch")

local VECTOR_BYTES = 16
local WRITTEN = "stream.written" -- which no problem can call a buffer
local gauges = {}

local function single(name, scratch_bytes, groups, defines, extra)
  local pass = extra or {}
  pass.name, pass.shader, pass.groups = name, name .. ".comp", groups
  pass.defines, pass.bind = defines, { "result" }
  return { scratch = { result = scratch_bytes }, passes = { pass } }
end

function gauges.empty()
  return single("empty", 4, 1, {})
end

function gauges.count_loops(job)
  return single("count_loops", 4, 1, {}, { push = { job.loops } })
end

function gauges.count_lanes(_, device)
  local workgroup = math.min(128, device.max_subgroups * device.subgroup_size)
  local plan = single("count_lanes", 8, 1, { WORKGROUP = workgroup })
  plan.passes[1].subgroup = device.subgroup_size
  return plan
end

function gauges.canary(job)
  local steps, groups = 2048, 2048
  if job.cpu then
    steps, groups = 256, 8
  end
  return single("canary", 4, groups, { STEPS = steps })
end

function gauges.transfer_copy(job)
  return {
    scratch = { source = job.bytes, target = job.bytes },
    passes = { { name = "copy", copy = { from = "source", to = "target" } } },
  }
end

-- Passes over `bytes`, a whole number of MiB, in pieces that fit a binding and a dispatch.
local function in_pieces(name, bytes, defines, bindings, device)
  local group_bytes = VECTOR_BYTES * (defines.STRIDE or 1) * defines.WORKGROUP * defines.LOADS
  local most = math.min(device.max_binding_bytes, device.max_groups * group_bytes)
  local piece, passes = dispatch.power_of_two_below(most), {}
  for offset = 0, bytes - 1, piece do
    local size = math.min(piece, bytes - offset)
    passes[#passes + 1] = {
      name = name,
      shader = name .. ".comp",
      defines = defines,
      groups = size // group_bytes,
      bind = bindings(function(buffer)
        return { buffer, offset = offset, size = size }
      end),
    }
  end
  return passes
end

function gauges.shader_copy(job, device)
  local passes = in_pieces("copy", job.bytes, { WORKGROUP = 128, LOADS = 2 }, function(piece)
    return { piece("source"), piece("target") }
  end, device)
  return { scratch = { source = job.bytes, target = job.bytes }, passes = passes }
end

function gauges.evict(job, device)
  local stride = job.cpu and 4 or 1 -- a CPU fetches a whole line for one vector
  local defines = { WORKGROUP = 128, LOADS = 8, STRIDE = stride }
  local passes = in_pieces("evict", job.bytes, defines, function(piece)
    return { piece("filler"), "sink" }
  end, device)
  return { scratch = { filler = job.bytes, sink = 4 }, passes = passes }
end

-- As many passes as it takes for each buffer's share to fit a binding.
function gauges.stream(job, device)
  local widest = job.group_writes
  for _, read in ipairs(job.reads) do
    widest = math.max(widest, read.loads * job.workgroup)
  end
  local step = math.min(device.max_groups, device.max_binding_bytes // (widest * VECTOR_BYTES))
  step = step // 2 * 2 -- keeps the output's offset a multiple of 256 bytes
  local passes = {}
  for first = 0, job.groups - 1, step do
    local groups = math.min(step, job.groups - first)
    local function share(name, vectors, per_group)
      local count = math.max(0, math.min(groups * per_group, vectors - first * per_group))
      local offset = count > 0 and first * per_group * VECTOR_BYTES or 0
      return { name, offset = offset, size = math.max(count, 1) * VECTOR_BYTES }, count
    end
    local stores = math.max(1, dispatch.divide_up(job.group_writes, job.workgroup))
    local defines = { WORKGROUP = job.workgroup, STORES = stores }
    local bind, push = {}, { 0, 0, 0, 0, 0, 0, 0, 0, job.group_writes }
    bind[1], push[1] = share(WRITTEN, job.written, job.group_writes)
    for i, read in ipairs(job.reads) do
      defines["LOADS_" .. i] = read.loads
      bind[i + 1], push[i + 1] = share(read.buffer, read.vectors, read.loads * job.workgroup)
    end
    passes[#passes + 1] = {
      name = "stream",
      shader = "stream.comp",
      defines = defines,
      groups = groups,
      bind = bind,
      push = push,
    }
  end
  return { scratch = { [WRITTEN] = job.written * VECTOR_BYTES }, passes = passes }
end

return gauges
