-- An exclusive prefix sum of a buffer of words, in WGSL and within WebGPU's default limits.
--
--   up to one block:  1. scan
--   longer:           1. sum each block   2. scan the sums, in the same way   3. scan each block
local dispatch = use("dispatch")

local scan = {}

local WORKGROUP, ITEMS = 256, 4

-- Adds passes and scratch to `plan`. `spec` has:
--   name     for the passes and the scratch; "scan" by default
--   input    a buffer, and `count`, its length in words, at least 1
--   output   another buffer, for the sums
--   copy     optional: a further buffer for the same sums, such as a scatter's cursors
function scan.add(plan, spec, device)
  local name = spec.name or "scan"
  local workgroup = math.min(WORKGROUP, device.max_workgroup)
  local blocks = dispatch.divide_up(spec.count, workgroup * ITEMS)
  local input = { spec.input, size = 4 * spec.count }
  local function add_pass(entry, bind, bytes_a_word)
    table.insert(plan.passes, {
      name = name,
      shader = "wgsl/scan.wgsl",
      entry = entry,
      defines = { WORKGROUP = workgroup },
      groups = dispatch.fold(blocks, device),
      bind = bind,
      cost = { bytes = bytes_a_word * spec.count },
    })
  end
  local offsets = input -- one block uses no offsets, and any read-only buffer fills the binding
  if blocks > 1 then
    local sums = name .. " sums"
    offsets = name .. " offsets"
    plan.scratch[sums], plan.scratch[offsets] = 4 * blocks, 4 * blocks
    add_pass("sum_blocks", { input, sums }, 4)
    local inner = { name = name .. " blocks", input = sums, output = offsets, count = blocks }
    scan.add(plan, inner, device)
  end
  local bind = { input, spec.output, offsets, spec.copy }
  add_pass(spec.copy and "scan_and_copy" or "scan", bind, spec.copy and 12 or 8)
end

return scan
