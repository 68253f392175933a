-- A stable radix sort, least significant digit first. Each digit takes three passes, and no
-- workgroup ever waits for another, so it needs no forward-progress guarantee:
--
--   1. histogram  read 4 bytes a key, and count each block's digits
--   2. offsets    scan those counts down each digit's column
--   3. scatter    read the pair, sort the block in shared memory, and write it in runs
local dispatch = use("dispatch")
local key = use("radix/key")
local launch = use("launch")

local sort = {}

sort.FOR_PAIRS = { workgroup = 384, items = 14, residents = 2 } -- preferred tunables

-- Histogram workgroups. More leave the device less idle at the end, but lengthen the offsets pass.
local SPANS, SPANS_OF_MANY_BLOCKS, MANY_BLOCKS = 1024, 3072, 4096
local TEAM_WITHOUT_BALLOTS = 16 -- as in rank.glsl
local OFFSET_COLUMNS = 4 -- of 8 bytes: one memory sector
local CARRIES = { value = 0, number = 1, place = 2, index = 3, nothing = 4 } -- as in scatter.comp

-- The subgroup size for ranks by ballots, false for ranks in shared memory, or nil and why not.
local function subgroup_of(tune, device)
  if tune.ranks ~= "ballot" then
    return false
  end
  return dispatch.subgroup_size(tune, device)
end

-- How many items of each invocation pass through shared memory together: a divisor of `items`, or
-- nil where the counters do not fit.
local function window_rows(tune, bits, device)
  local subgroup = subgroup_of(tune, device)
  local teams = dispatch.divide_up(tune.workgroup, subgroup or TEAM_WITHOUT_BALLOTS)
  local scan = subgroup and teams or tune.workgroup + tune.workgroup // 4
  local room = dispatch.shared_budget(tune.residents, device) // 4 - (1 << bits) - scan - 2
  for rows = math.min(tune.items, room // tune.workgroup), 1, -1 do
    if tune.items % rows == 0 then
      return teams << bits <= room and rows or nil
    end
  end
  return nil
end

function sort.fits(tune, bits, device)
  return window_rows(tune, bits, device) ~= nil
end

-- The tunables that all methods built on this sort share, with `preferred` values first.
--
--   ranks      how a team ranks its keys: by ballots, or in shared memory alone
--   residents  how many scatter workgroups should fit in a core's shared memory together
function sort.tunables(preferred)
  return {
    workgroup = dispatch.workgroups(preferred.workgroup),
    items = dispatch.default_first(preferred.items, { 4, 8, 12, 16, 20, 32 }),
    ranks = { "ballot", "shared" },
    residents = dispatch.default_first(preferred.residents, { 1, 2, 4 }),
    subgroup = dispatch.SUBGROUPS,
  }
end

-- The `preferred` tunables, where `tune` names none, shrunk until they fit the device. One with
-- narrow subgroups has many teams, and each has its own counters.
function sort.defaults(preferred, bits, tune, device)
  local chosen =
    dispatch.merge(preferred, device.cpu and { workgroup = 128, items = 4 } or {}, tune)
  if not tune.workgroup then
    chosen.workgroup = dispatch.subgroup_workgroup(chosen.workgroup, tune, device)
  end
  local has_ballots = dispatch.subgroup_size(chosen, device) and not dispatch.is_swiftshader(device)
  chosen.ranks = chosen.ranks or has_ballots and "ballot" or "shared"
  while not tune.residents and chosen.residents > 1 and not sort.fits(chosen, bits, device) do
    chosen.residents = chosen.residents // 2
  end
  while not tune.workgroup and chosen.workgroup > 32 and not sort.fits(chosen, bits, device) do
    chosen.workgroup = dispatch.power_of_two_below(chosen.workgroup - 1)
  end
  return chosen
end

local function objection(bits, tune, device)
  local radix, subgroup, why = 1 << bits, subgroup_of(tune, device)
  if subgroup == nil then
    return why
  elseif tune.workgroup % TEAM_WITHOUT_BALLOTS ~= 0 then
    return ("the workgroup must be a multiple of %d"):format(TEAM_WITHOUT_BALLOTS)
  elseif radix > tune.workgroup and radix % tune.workgroup ~= 0 then
    return "a workgroup smaller than the radix must be a power of two"
  elseif not sort.fits(tune, bits, device) then
    return "the digit counters of so many invocations do not fit in shared memory"
  end
  return nil
end

-- The fewest spans of whole blocks that are no longer than `most` of them would be.
function sort.spans(blocks, most)
  return dispatch.divide_up(blocks, dispatch.divide_up(blocks, most))
end

-- Starts a plan that sorts up to `job.n` keys by digits of `bits`, or returns nil and why not. Each
-- frame's count is in the buffer `block`. `job` is a sort's `spec`, or one with `tiles` for points.
function sort.start(job, block, bits, tune, device)
  local why = objection(bits, tune, device)
  if why then
    return nil, why
  end
  local radix, subgroup = 1 << bits, subgroup_of(tune, device) or nil
  local blocks = math.max(dispatch.divide_up(job.n, tune.workgroup * tune.items), 1)
  local spans = sort.spans(blocks, blocks > MANY_BLOCKS and SPANS_OF_MANY_BLOCKS or SPANS)
  local scratch =
    { earlier = 4 * radix * blocks, spans = 8 * radix * spans, offsets = 4 * radix * spans }
  return {
    plan = { scratch = scratch, passes = {} },
    device = device,
    block = block,
    n = job.n,
    tiles = job.tiles or 1,
    radix = radix,
    blocks = blocks,
    spans = spans,
    subgroup = subgroup,
    rows = window_rows(tune, bits, device),
    defines = dispatch.merge(key.defines(job), {
      WORKGROUP = tune.workgroup,
      ITEMS = tune.items,
      BITS = bits,
      SUBGROUP = subgroup,
      SORTS_POINTS = job.tiles ~= nil,
    }),
  }
end

-- The push constants of count.glsl.
function sort.push(sorter, shift, low_bits)
  return { sorter.n, sorter.tiles, sorter.spans, shift, low_bits or 0 }
end

local function histogram_pass(sorter, digit)
  local source = digit.source or { shader = "radix/histogram.comp", bytes = 4 }
  return {
    name = source.name or "histogram",
    shader = source.shader,
    defines = dispatch.merge(sorter.defines, source.defines),
    subgroup = sorter.subgroup,
    groups = dispatch.fold(sorter.spans, sorter.device),
    bind = { sorter.block, "earlier", "spans", digit.keys, source.input },
    push = sort.push(sorter, digit.shift, source.key_bits),
    cost = { bytes = source.bytes * sorter.n + 4 * sorter.radix * sorter.blocks },
  }
end

local function offsets_pass(sorter, tiles)
  local device = sorter.device
  local workgroup =
    dispatch.power_of_two_below(math.min(device.cpu and 128 or 512, device.max_workgroup))
  local rows = dispatch.divide_up(sorter.spans, workgroup // OFFSET_COLUMNS)
  return {
    name = "scan offsets",
    shader = "radix/offsets.comp",
    defines = {
      WORKGROUP = workgroup,
      COLUMNS = OFFSET_COLUMNS,
      ROWS = dispatch.round_up(rows, 4),
      WRITES_TABLE = tiles ~= nil,
    },
    groups = dispatch.fold(sorter.radix // OFFSET_COLUMNS, device),
    bind = { "spans", "offsets", tiles and "counts", tiles and "starts" },
    push = { sorter.spans, sorter.radix, tiles or 0 },
    cost = { bytes = 12 * sorter.radix * sorter.spans },
  }
end

local function scatter_pass(sorter, digit)
  local buffers = { digit.keys, digit.keys_out, digit.values, digit.values_out }
  local bind, arrays = { sorter.block, "earlier", "offsets" }, 0
  for i = 1, 4 do
    if buffers[i] then
      bind[#bind + 1], arrays = { buffers[i], binding = 2 + i }, arrays + 1
    end
  end
  return {
    name = "scatter",
    shader = "radix/scatter.comp",
    defines = dispatch.merge(sorter.defines, {
      CARRIES = CARRIES[digit.carries],
      WRITES_KEYS = digit.keys_out ~= nil,
      ROWS = sorter.rows,
    }),
    subgroup = sorter.subgroup,
    groups = dispatch.fold(sorter.blocks, sorter.device),
    bind = bind,
    push = sort.push(sorter, digit.shift, digit.index_bits),
    cost = {
      bytes = 4 * arrays * sorter.n,
      scattered = math.min(sorter.radix * sorter.blocks, sorter.n),
    },
  }
end

-- Adds the passes of one digit. `digit` has:
--   shift                    the digit's lowest bit
--   carries                  "value", "number", "place", "index" or "nothing"; see scatter.comp
--   keys, keys_out           buffers; keys_out may be left out
--   values, values_out       buffers, as `carries` needs them
--   index_bits               for "place"
--   source                   optional: a shader that makes `keys` as it counts them
--   tiles                    optional: the digit is a whole tile id, so write the tile table
function sort.add_digit(sorter, digit)
  dispatch.append(sorter.plan.passes, {
    histogram_pass(sorter, digit),
    offsets_pass(sorter, digit.tiles),
    scatter_pass(sorter, digit),
  })
end

-- The plan, once all of its passes are added. A very large one gains the pass of launch.lua.
function sort.finish(sorter)
  local features = sorter.defines.WORKGROUP * sorter.defines.ITEMS
  local spec = { block = sorter.block, passes = { scatter = true }, features = features }
  spec.word = not sorter.defines.SORTS_POINTS and sorter.defines.COUNT_WORD or nil
  return launch(sorter.plan, sorter, spec, sorter.device)
end

return sort
