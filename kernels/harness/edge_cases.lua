-- The cases of `tilesweep verify`, as sweep entries for one method.

local TYPICAL_N = 10007 -- prime, and more than one block of most tunings
local GROUP_LIMIT = 65535
local SORT_FORMS = {
  { key_type = "f32", values = "index" },
  { key_bits = 19, values = "none" },
  { key_type = "i32" },
  { key_type = "i32", key_bits = 1, values = "index" },
  { key_type = "f32", key_bits = 16 },
  { key_type = "f32", values = "none" },
  { key_bits = 7 },
}

local function merged(first, second)
  local all = {}
  for _, fields in ipairs({ first, second }) do
    for name, value in pairs(fields) do
      all[name] = value
    end
  end
  return all
end

local function around(size)
  return size - 1, size, size + 1
end

-- A user's problem may grow with any power of n, so its default is as far as the cases go.
local function capped(counts, most)
  if not (counts and most) then
    return counts
  end
  local list = {}
  for i, count in ipairs(type(counts) == "table" and counts or { counts }) do
    list[i] = math.min(count, most)
  end
  return list
end

local function block_of(tuning)
  local workgroup = math.tointeger(tuning.workgroup) or 256
  return workgroup, workgroup * (math.tointeger(tuning.items) or 1)
end

-- What every tuning runs: the edges of its own blocks, and awkward data.
-- A dynamic method meets most of them in one bundle, each after a frame of another count.
local function add_tuning_cases(add, tuning, dynamic)
  local workgroup, block = block_of(tuning)
  local several = 3 * block + 5
  if dynamic then
    local counts = { 0, workgroup - 1, workgroup + 1, block + 1, several + block }
    add(merged(tuning, { n = counts, max_n = several }))
    add(merged(tuning, { n = block }))
  else
    add(merged(tuning, { n = { 0, 1, around(workgroup) } }))
    add(merged(tuning, { n = { 2 * block + 1, around(block) } }))
  end
  add(merged(tuning, { n = several, dataset = { "edges", "hotspot" }, survival = 1 }))
  add(merged(tuning, { n = several, dataset = "clustered", survival = 0.02, keys = "equal" }))
  add(merged(tuning, { n = 30 * block + 7, tiles = "3x4" }), "max_groups=4")
end

-- What the defaults run, which may differ from case to case.
local function add_job_cases(add, subject)
  local n, has, quick = TYPICAL_N, subject.axes, subject.quick
  add({ n = quick and { 2, 65537 } or { 2, 65536, 65537 } })
  if not quick then
    add({ n = { 3, 5, 33, 63, 64, 65, 127, 129 }, max_n = subject.dynamic and n or nil })
  end
  add({ n = n, dataset = { "edges", "clustered" }, order = { "given", "tiled" } })
  add({ n = 40009 }, "max_binding_bytes=192K")
  if has.tiles then
    local few, odd = { 1, 257, 4096 }, { 2, 7, 255, "3x50", "1x97" }
    local more = { 1, 16, 256, 257, 1021, 1025, 4096, 4099 }
    local datasets, within = { "edges", "uniform" }, subject.dynamic and 257 or nil
    add({ n = n, tiles = quick and few or more, dataset = datasets })
    add({ n = n, tiles = quick and "3x50" or odd, max_tiles = within, dataset = datasets })
    add({ n = { 0, 1 }, tiles = { 1, 257 }, max_n = within and n, max_tiles = within })
    add({ n = 3 * n, tiles = 257, dataset = "hotspot" })
  end
  if has.survival then
    add({ n = { 1, 65537 }, survival = { 0, 1 } })
    add({ n = n, survival = { 0, 0.001, 0.999 }, dataset = { "edges", "hotspot" } })
  end
  if has.layers then
    -- Columns, rows and layers that fit the dispatch's axes exactly, and then do not.
    add({ n = 1009, tiles = { "4x4", "5x3" }, layers = { 4, 3 } }, "max_groups=4")
  end
  if has.box then
    -- Sides that fall on tile edges, where rounding decides.
    add({ n = 1009, tiles = "7x5", box = { 1, 2 }, dataset = "edges" })
  end
  if has.keys then
    add({ n = { 65, 256, 257, n }, keys = { "equal", "sorted", "reversed" } })
    -- One digit, an even number and an odd one, whole and not, with each type and kind of value.
    for _, form in ipairs(quick and { SORT_FORMS[1], SORT_FORMS[2] } or SORT_FORMS) do
      add(merged(form, { n = n, keys = { "data", "awkward", "equal", "reversed" } }))
    end
  end
  -- The values that the problem's own axes ask for.
  for _, edges in ipairs(subject.edges) do
    add({ n = 1009, dataset = { "uniform", "edges" } }, nil, edges)
  end
end

-- Plans for no features and for one, small frames in a large plan, and entries past their buffer.
local function add_dynamic_cases(add, subject)
  local n = TYPICAL_N
  add({ n = 2, max_n = { 0, 1 } })
  add({ n = { 1, 2 * n }, max_n = n, dataset = "edges", survival = 1 })
  if subject.axes.tiles then
    add({ n = n, tiles = { 1, "97x41" }, max_tiles = 4096, dataset = "clustered" })
  end
  if subject.axes.max_entries then
    local crowded = { n = 1009, tiles = "7x5", box = 2, dataset = { "edges", "uniform" } }
    add(merged(crowded, { max_entries = { 0, 1, 3001 } }))
  end
end

local function add_many_tile_cases(add, subject)
  -- `cull` starts a workgroup for each tile, which takes a CPU driver long unless it is small.
  local lean = subject.problem == "cull" and subject.tunings[1].workgroup and { workgroup = 32 }
  local tiles, datasets = subject.quick and 70001 or { 65536, "1M" }, { "edges", "uniform" }
  add(merged(lean or {}, { n = TYPICAL_N, tiles = tiles, dataset = lean and "edges" or datasets }))
  add(merged(lean or {}, { n = 3 * TYPICAL_N, tiles = 65536, dataset = "hotspot" }))
end

local function cases(subject)
  local has, entries = subject.axes, {}
  -- Axes that the problem lacks are dropped, but for those in `asked`.
  local function add(axes, limits, asked)
    local own = {}
    for name, values in pairs(axes) do
      if has[name] then
        own[name] = values
      end
    end
    own.n, own.max_n = capped(own.n, subject.most_n), capped(own.max_n, subject.most_n)
    if limits and subject.limits then
      limits = subject.limits .. "," .. limits
    end
    entries[#entries + 1] = {
      problem = subject.problem,
      methods = { subject.method },
      axes = merged(own, asked or {}),
      limits = limits or subject.limits,
    }
  end

  for _, tuning in ipairs(subject.tunings) do
    add_tuning_cases(add, tuning, subject.dynamic)
  end
  add_job_cases(add, subject)
  if subject.dynamic then
    add_dynamic_cases(add, subject)
  end
  if has.tiles then
    add_many_tile_cases(add, subject)
  end
  if subject.planned and not subject.quick then
    -- One more group than an axis of the smallest device holds, at one feature an invocation.
    local small = subject.tunings[1].workgroup and { workgroup = 64 } or {}
    add(merged(small, { n = 64 * GROUP_LIMIT + 1 }), "max_groups=" .. GROUP_LIMIT)
    add({ n = TYPICAL_N }, "webgpu")
    add({ n = TYPICAL_N }, "vulkan-min")
  end
  return entries
end

return { cases = cases }
