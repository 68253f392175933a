-- Binning by a stable sort, from radix/sort.lua. The first histogram pass makes the keys.
local dispatch = use("dispatch")
local sort = use("radix/sort")

local sorted = {}

local BELOW_TILE = { nothing = 0, place = 1, position = 2 } -- as in keys.comp
local LEAST_BITS = 2
local FEW_TILES = 16384

-- Preferred tunables for digits of up to NARROW bits.
sorted.NARROW, sorted.FOR_NARROW = 8, { workgroup = 256, items = 12, residents = 4 }

-- The fewest digits of at most `widest` bits that cover a tile id, and their width.
function sorted.digits(job, widest)
  local bits = math.max(dispatch.bits_for(job.tiles), LEAST_BITS)
  local count = dispatch.divide_up(bits, math.max(widest, LEAST_BITS))
  return count, math.max(dispatch.divide_up(bits, count), LEAST_BITS)
end

local function key_source(below_tile, key_bits)
  return {
    name = "keys",
    shader = "bin/keys.comp",
    defines = { BELOW_TILE = BELOW_TILE[below_tile] },
    input = "points",
    key_bits = key_bits,
    bytes = 12,
  }
end

local function table_pass(job, device)
  local workgroup = math.min(job.tiles <= FEW_TILES and 8 or 128, device.max_workgroup)
  return {
    name = "table",
    shader = "bin/table.comp",
    defines = { WORKGROUP = workgroup, WAYS = job.tiles <= FEW_TILES and 8 or 2 },
    groups = dispatch.fold(dispatch.divide_up(job.tiles, workgroup - 1), device),
    bind = { "grid", "points", "binned", "starts", "counts" },
    push = { job.n, job.tiles },
    cost = { bytes = (8 + 12 * dispatch.bits_for(job.n)) * job.tiles },
  }
end

-- One word a feature: what is left of the key, above the index. For one digit or two.
local function add_packed_digits(sorter, job, count, place_bits)
  local index_bits = count == 1 and 0 or 32 - sorter.defines.BITS
  sorter.plan.scratch.words = 4 * job.n
  sort.add_digit(sorter, {
    source = key_source("place", place_bits),
    shift = place_bits,
    carries = "place",
    index_bits = index_bits,
    keys = count == 1 and "words" or "binned",
    keys_out = count == 1 and "binned" or "words",
    tiles = count == 1 and job.tiles or nil,
  })
  if count == 2 then
    sort.add_digit(
      sorter,
      { shift = index_bits, carries = "index", keys = "words", keys_out = "binned" }
    )
  end
end

-- Keys and indices apart, going back and forth so that the indices end in `binned`.
local function add_paired_digits(sorter, job, count, source)
  local function scratch(name)
    sorter.plan.scratch[name] = 4 * job.n
    return name
  end
  local keys, values = count % 2 == 0 and "binned" or scratch("keys 0"), nil
  for digit = 1, count do
    local keys_out = digit < count and scratch("keys " .. digit % 2) or nil
    local values_out = (count - digit) % 2 == 0 and "binned" or scratch("indices")
    sort.add_digit(sorter, {
      source = digit == 1 and source or nil,
      shift = (digit - 1) * sorter.defines.BITS,
      carries = values and "value" or "number",
      keys = keys,
      keys_out = keys_out,
      values = values,
      values_out = values_out,
      tiles = count == 1 and job.tiles or nil,
    })
    keys, values = keys_out, values_out
  end
end

-- Sorts by `count` digits of `bits`. With `by_position`, the key is filled out to that many bits
-- with the point's position in its tile.
function sorted.plan(job, spec, tune, device)
  local sorter, why = sort.start(job, "grid", spec.bits, tune, device)
  if not sorter then
    return nil, why
  end
  local key_bits = spec.count * spec.bits
  local place_bits = dispatch.bits_for(tune.workgroup * tune.items)
  local index_fits = spec.count == 1 or spec.count == 2 and job.n <= 1 << (32 - spec.bits)
  if spec.by_position then
    local spare_bits = key_bits - math.max(dispatch.bits_for(job.tiles), 1)
    add_paired_digits(sorter, job, spec.count, key_source("position", spare_bits))
  elseif index_fits and key_bits + place_bits <= 32 then
    add_packed_digits(sorter, job, spec.count, place_bits)
  else
    add_paired_digits(sorter, job, spec.count, key_source("nothing", 0))
  end
  if spec.count > 1 then
    table.insert(sorter.plan.passes, table_pass(job, device))
  end
  return sort.finish(sorter)
end

return sorted
