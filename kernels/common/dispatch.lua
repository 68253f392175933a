-- Arithmetic that most plans need.
local dispatch = {}

function dispatch.divide_up(value, step)
  return (value + step - 1) // step
end

function dispatch.round_up(value, step)
  return dispatch.divide_up(value, step) * step
end

-- The bits needed to number `count` things.
function dispatch.bits_for(count)
  local bits = 0
  while 1 << bits < count do
    bits = bits + 1
  end
  return bits
end

function dispatch.power_of_two_above(value)
  return 1 << dispatch.bits_for(value)
end

-- At least 1, so that a plan can divide by it. The harness declines a plan that then does not fit.
function dispatch.power_of_two_below(value)
  return 1 << math.max(dispatch.bits_for(value + 1) - 1, 0)
end

function dispatch.is_power_of_two(value)
  return value > 0 and value & (value - 1) == 0
end

-- At least `count` groups, spread over y and z where x cannot hold them. Shaders number them with
-- group_index() from dispatch.glsl, and must let the surplus ones do nothing.
function dispatch.fold(count, device)
  if count <= device.max_groups then
    return count
  end
  local lines = dispatch.divide_up(count, device.max_groups)
  local z = dispatch.divide_up(lines, device.max_groups_yz)
  local y = dispatch.divide_up(lines, z)
  return { dispatch.divide_up(count, y * z), y, z }
end

-- A new table with the fields of each argument, later ones winning.
function dispatch.merge(...)
  local merged = {}
  for _, fields in ipairs({ ... }) do
    for name, value in pairs(fields) do
      merged[name] = value
    end
  end
  return merged
end

function dispatch.append(list, more)
  return table.move(more, 1, #more, #list + 1, list)
end

-- The usual list for the `workgroup` tunable, with `default` first.
function dispatch.workgroups(default)
  return dispatch.default_first(default, { 32, 64, 128, 256, 512, 1024 })
end

function dispatch.default_first(default, values)
  local list = { default }
  for _, value in ipairs(values) do
    if value ~= default then
      list[#list + 1] = value
    end
  end
  return list
end

-- `preferred`, or past `limit` the largest power of two that fits. A limit such as 384 or 200 would
-- not itself divide into mask words, subgroups or halves.
function dispatch.workgroup_within(preferred, limit)
  return preferred <= limit and preferred or dispatch.power_of_two_below(limit)
end

-- A `defaults` function that shrinks the workgroup to what the device allows.
function dispatch.fit_workgroup(preferred)
  return function(_, _, device)
    return { workgroup = dispatch.workgroup_within(preferred, device.max_workgroup) }
  end
end

-- The size that a pass is pinned to and compiled for, or nil and the reason for a plan to decline.
-- Kernels that include subgroup.glsl need whole subgroups.
function dispatch.subgroup_size(tune, device)
  local size = (tune.subgroup or 0) > 0 and tune.subgroup or device.subgroup_size
  if not device.subgroup_ops then
    return nil, "needs subgroup operations (vote, ballot, shuffle and arithmetic)"
  elseif size < math.max(device.min_subgroup, 4) or size > device.max_subgroup then
    return nil, ("the device has no subgroups of %d"):format(size)
  elseif tune.workgroup % size ~= 0 then
    return nil, ("the workgroup is not a multiple of the subgroup size, %d"):format(size)
  elseif tune.workgroup // size > device.max_subgroups then
    return nil, ("the device allows %d subgroups in a workgroup"):format(device.max_subgroups)
  end
  return size
end

-- A browser without a GPU has SwiftShader, which never finishes compiling some long scatters: those
-- with subgroups, and those of more than 8 bits.
function dispatch.is_swiftshader(device)
  return device.cpu and device.browser and device.subgroup_size == 4
end

-- The shared memory that each of `residents` workgroups can have if all are to fit on one core.
-- NVIDIA's Vulkan driver gives a whole core no more than it allows one workgroup.
function dispatch.shared_budget(residents, device)
  local RESERVED_BYTES = 1024
  residents = math.max(residents or 1, 1)
  return device.max_shared_bytes // residents - (residents > 1 and RESERVED_BYTES or 0)
end

-- 0 is the device's own size.
dispatch.SUBGROUPS = { 0, 8, 16, 32, 64 }

-- The largest workgroup, up to `preferred`, whose subgroup size the device can pin.
function dispatch.subgroup_workgroup(preferred, tune, device)
  local size = (tune.subgroup or 0) > 0 and tune.subgroup or device.subgroup_size
  local limit = math.min(device.max_workgroup, size * math.min(device.max_subgroups, 1024))
  return dispatch.workgroup_within(preferred, limit)
end

-- A `defaults` function that shrinks the workgroup to one whose subgroup size can be pinned.
function dispatch.fit_subgroups(preferred)
  return function(_, tune, device)
    return { workgroup = dispatch.subgroup_workgroup(preferred, tune, device) }
  end
end

return dispatch
