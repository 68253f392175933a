-- A stable radix sort, least significant digit first. Each digit takes three passes, and no
-- workgroup ever waits for another, so it needs no forward-progress guarantee:
--
--   1. histogram  read 4 bytes a key, and count each block's digits
--   2. offsets    scan those counts down each digit's column
--   3. scatter    read the pair, sort the block in shared memory, and write it in runs
local dispatch = use("dispatch")

local sort = {}

local MOST_SPANS = 1024
local OFFSET_COLUMNS = 4 -- of 8 bytes: one memory sector
local CARRIES = { value = 0, number = 1, place = 2, index = 3 } -- as in scatter.comp

-- The team's size, and the subgroup size where a team is a subgroup.
local function teams_of(tune, device, ballots)
  local subgroup = ballots and dispatch.subgroup_size(tune, device) or nil
  return subgroup or 32, subgroup
end

local function shared_bytes(tune, bits, device, ballots)
  local lanes, subgroup = teams_of(tune, device, ballots)
  local teams = dispatch.divide_up(tune.workgroup, lanes)
  local counters = (teams << bits) * (subgroup and 1 or 2)
  local scan = subgroup and teams or tune.workgroup + tune.workgroup // 4
  return 4 * (math.max(counters, tune.workgroup * tune.items) + (1 << bits) + scan)
end

function sort.fits(tune, bits, device, ballots)
  return shared_bytes(tune, bits, device, ballots) <= device.max_shared_bytes
end

-- The preferred workgroup and items, where `tune` names none, shrunk until they fit the device.
function sort.defaults(preferred, bits, tune, device, ballots)
  local chosen = dispatch.merge(preferred, tune)
  if not tune.workgroup then
    chosen.workgroup = math.min(chosen.workgroup, device.max_workgroup)
    if ballots and device.subgroup_ops then
      chosen.workgroup = dispatch.subgroup_workgroup(chosen.workgroup, tune, device)
    end
    -- A device with narrow subgroups has many teams, and each has its own counters.
    local lean = dispatch.merge(chosen, { items = tune.items or 8 })
    while lean.workgroup > 32 and not sort.fits(lean, bits, device, ballots) do
      lean.workgroup = dispatch.power_of_two_below(lean.workgroup - 1)
    end
    chosen.workgroup = lean.workgroup
  end
  while not tune.items and chosen.items > 4 and not sort.fits(chosen, bits, device, ballots) do
    chosen.items = chosen.items - 4
  end
  return chosen
end

-- Starts a plan that sorts `spec.n` keys by digits of `spec.bits`, or returns nil and why not.
-- `spec.ballots` ranks with subgroup operations where the device has them.
function sort.start(spec, tune, device)
  local lanes, subgroup = teams_of(tune, device, spec.ballots)
  if (tune.subgroup or 0) > 0 and not subgroup then
    return dispatch.subgroup_size(tune, device)
  elseif tune.workgroup % lanes ~= 0 then
    return nil, ("the workgroup is not a multiple of %d"):format(lanes)
  elseif not sort.fits(tune, spec.bits, device, spec.ballots) then
    local bytes = shared_bytes(tune, spec.bits, device, spec.ballots)
    return nil, ("needs %d bytes of shared memory"):format(bytes)
  end
  local radix = 1 << spec.bits
  if radix > tune.workgroup and radix % tune.workgroup ~= 0 then
    return nil, "the workgroup must be a power of two where it is smaller than the radix"
  end
  local blocks = dispatch.divide_up(spec.n, tune.workgroup * tune.items)
  local span_blocks = math.max(dispatch.divide_up(blocks, tune.spans or MOST_SPANS), 1)
  local spans = dispatch.divide_up(blocks, span_blocks)
  local plan = {
    scratch = {
      earlier = 4 * radix * blocks,
      spans = 8 * radix * math.max(spans, 1),
      offsets = 4 * radix * spans,
    },
    passes = {},
  }
  return {
    plan = plan,
    device = device,
    n = spec.n,
    radix = radix,
    blocks = blocks,
    span_blocks = span_blocks,
    spans = spans,
    subgroup = subgroup,
    ranking = tune.ranking or 1,
    matching = tune.matching or 1,
    defines = { WORKGROUP = tune.workgroup, ITEMS = tune.items, BITS = spec.bits, SUBGROUP = subgroup },
  }
end

local function histogram_pass(sorter, digit)
  local source = digit.source or { shader = "radix/histogram.comp", bytes = 4 }
  local bind = { source.uniform or "earlier", "earlier", "spans", digit.keys }
  return {
    name = source.name or "histogram",
    shader = source.shader,
    defines = dispatch.merge(sorter.defines, source.defines),
    subgroup = sorter.subgroup,
    groups = dispatch.fold(sorter.spans, sorter.device),
    bind = dispatch.append(bind, { source.input }),
    push = { sorter.n, digit.shift, sorter.span_blocks, source.key_bits or 0 },
    cost = { bytes = source.bytes * sorter.n + 4 * sorter.radix * sorter.blocks },
  }
end

local function offsets_pass(sorter, tiles)
  local workgroup = dispatch.power_of_two_below(math.min(512, sorter.device.max_workgroup))
  local rows = dispatch.divide_up(sorter.spans, workgroup // OFFSET_COLUMNS)
  return {
    name = "scan offsets",
    shader = "radix/offsets.comp",
    defines = {
      WORKGROUP = workgroup,
      COLUMNS = OFFSET_COLUMNS,
      ROWS = dispatch.power_of_two_above(math.max(rows, 4)),
      WRITES_TABLE = tiles ~= nil,
    },
    groups = dispatch.fold(sorter.radix // OFFSET_COLUMNS, sorter.device),
    bind = { "spans", "offsets", tiles and "counts" or "offsets", tiles and "starts" or "offsets" },
    push = { sorter.spans, sorter.radix, tiles or 0 },
    cost = { bytes = 12 * sorter.radix * sorter.spans },
  }
end

local function scatter_pass(sorter, digit)
  local buffers = { digit.keys, digit.keys_out, digit.values, digit.values_out }
  local bind, arrays = { "earlier", "offsets" }, 0
  for i = 1, 4 do
    bind[2 + i] = buffers[i] or "offsets" -- unused
    arrays = arrays + (buffers[i] and 1 or 0)
  end
  return {
    name = "scatter",
    shader = "radix/scatter.comp",
    defines = dispatch.merge(sorter.defines, {
      CARRIES = CARRIES[digit.carries],
      WRITES_KEYS = digit.keys_out ~= nil,
      RANKING = sorter.ranking,
      MATCHING = sorter.matching,
    }),
    subgroup = sorter.subgroup,
    groups = dispatch.fold(sorter.blocks, sorter.device),
    bind = bind,
    push = { sorter.n, digit.shift, sorter.span_blocks, digit.index_bits or 0 },
    cost = { bytes = 4 * arrays * sorter.n, scattered = math.min(sorter.radix * sorter.blocks, sorter.n) },
  }
end

-- Adds the passes of one digit. `digit` has:
--   shift                    the digit's lowest bit
--   carries                  "value", "number", "place" or "index"; see scatter.comp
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

return sort
