-- An exclusive prefix sum of a buffer of words, in which no workgroup waits for another.
--
--   a few blocks:  1. scan each block, after summing all values before it
--   longer:        1. sum each block   2. scan the sums, in the same way   3. scan each block
local dispatch = use("dispatch")

local scan = {}

local ITEMS = 4
local SHARED_BYTES_EACH = 4 * (ITEMS + 2)
local FEW_BLOCKS = 8
local LARGEST, USUAL, SMALLEST = 1024, 256, 128 -- workgroups

-- Adds passes and scratch to `plan`. `spec` has:
--   name       for the passes and the scratch; "scan" by default
--   input      a buffer, and `count`, its length in words
--   output     another buffer, for the sums
--   copy       optional: a further buffer for the same sums, such as a scatter's cursors
--   total      optional: a buffer whose first word gets the sum of all
--   subgroups  optional: use subgroup operations, where the device has them
function scan.add(plan, spec, device)
  local name = spec.name or "scan"
  local wanted = dispatch.power_of_two_above(dispatch.divide_up(spec.count, ITEMS))
  local most = math.min(LARGEST, device.max_workgroup, device.max_shared_bytes // SHARED_BYTES_EACH)
  local is_short = wanted <= FEW_BLOCKS * dispatch.power_of_two_below(most)
  local workgroup = is_short and math.max(wanted // (wanted > most and FEW_BLOCKS or 1), SMALLEST)
    or USUAL
  workgroup = math.min(workgroup, dispatch.power_of_two_below(most))
  local blocks = math.max(1, dispatch.divide_up(spec.count, workgroup * ITEMS))
  local defines = { WORKGROUP = workgroup, ITEMS = ITEMS }
  local groups = dispatch.fold(blocks, device)
  local subgroup = spec.subgroups and dispatch.subgroup_size({ workgroup = workgroup }, device)
  local sums, offsets = name .. " sums", name .. " offsets"
  if not is_short then
    plan.scratch[sums], plan.scratch[offsets] = 4 * blocks, 4 * blocks
    table.insert(plan.passes, {
      name = name,
      shader = "scan/reduce.comp",
      defines = defines,
      groups = groups,
      push = { spec.count },
      bind = { spec.input, sums },
      cost = { bytes = 4 * spec.count },
    })
    local inner = { name = name .. " blocks", input = sums, output = offsets, count = blocks }
    scan.add(plan, inner, device)
  end
  table.insert(plan.passes, {
    name = name,
    shader = "scan/scan.comp",
    subgroup = subgroup,
    defines = dispatch.merge(defines, {
      SUBGROUP = subgroup,
      HAS_OFFSETS = not is_short,
      EARLIER_BLOCKS = is_short and blocks > 1 and FEW_BLOCKS - 1 or 0,
      HAS_COPY = spec.copy ~= nil,
      HAS_TOTAL = spec.total ~= nil,
    }),
    groups = groups,
    push = { spec.count },
    bind = {
      spec.input,
      spec.output,
      is_short and spec.input or offsets,
      spec.copy or spec.output,
      spec.total or spec.output,
    },
    cost = { bytes = (spec.copy and 12 or 8) * spec.count },
  })
end

return scan
