-- An ordered counting sort: bin/staged, with ballots to rank a block's features and a scan to place
-- its runs.
--
-- 1. count         read 8 bytes a feature, save its tile id in 2 (in 1 up to 256 tiles), and list
--                  each block's runs
-- 2. scan offsets  sum each tile's runs, block by block
-- 3. scatter       read the id, group the block in shared memory, and write 4 bytes, in runs
--
-- With ranks=shared, in a browser, with subgroups of 4, or with too many tiles for shared memory,
-- it sorts as bin/radix does, by digits as wide as fit.
local dispatch = use("dispatch")
local grouped = use("bin/grouped")
local sort = use("radix/sort")
local sorted = use("bin/sorted")

local WIDEST, NARROWEST = 10, 4
local FOR_DIGITS = { workgroup = 256, items = 32, residents = 1 }
local FOR_WIDE_SUBGROUPS = { items = 20 } -- 32 spill registers on AMD's RDNA 3
local NARROWEST_SUBGROUP = 8 -- SwiftShader, at 4, never finishes compiling the one round
local SCATTER_BUFFERS = 6
local COLUMNS, OFFSETS_WORKGROUP = 8, 256

-- The shape of a scatter that takes all tiles in one round, if there is one. In a browser,
-- subgroups cannot take turns: WGSL has no barrier for one alone.
local function one_round(job, tune, device)
  local shape = tune.ranks ~= "shared"
    and not device.browser
    and device.max_storage_buffers >= SCATTER_BUFFERS
    and grouped.scatter_shape(job.tiles, true, tune, device)
  local teams = shape and shape.subgroup and shape.room // shape.defines.KEYS - 1 or 0
  if teams < 1 or shape.subgroup < NARROWEST_SUBGROUP then
    return nil
  end
  local defines, subgroups = shape.defines, tune.workgroup // shape.subgroup
  defines.TEAMS = dispatch.divide_up(subgroups, dispatch.divide_up(subgroups, teams))
  defines.STAGE_WORDS = math.max(defines.WINDOW, (defines.TEAMS + 1) * defines.KEYS)
  defines.KEY_BITS = dispatch.bits_for(job.tiles)
  defines.IN_ORDER = shape.subgroup
  return shape
end

local function offsets_pass(job, counting, tune, device)
  local workgroup = dispatch.workgroup_within(OFFSETS_WORKGROUP, device.max_workgroup)
  local subgroup = dispatch.subgroup_size({ workgroup = workgroup }, device)
  local block = tune.workgroup * tune.items
  local shape = {
    subgroup = subgroup,
    defines = { WORKGROUP = workgroup, SUBGROUP = subgroup, COLUMNS = COLUMNS, BLOCK = block },
  }
  local pass = grouped.over_blocks({
    name = "scan offsets",
    shader = "offsets.comp",
    bind = { "grid", "runs", "earlier", "counts" },
    cost = { bytes = 8 * grouped.blocks(job, tune) * job.tiles },
  }, shape, job, counting, tune, device)
  pass.groups = dispatch.fold(dispatch.divide_up(job.tiles, COLUMNS), device)
  return pass
end

local function plan_one_round(job, shape, tune, device)
  local counting = {
    ids = "ids",
    counts = "counts",
    wave = grouped.wave(tune.workgroup),
    in_order = shape.subgroup,
  }
  local id_bytes = grouped.id_bytes(job, shape.subgroup)
  local runs = grouped.blocks(job, tune) * job.tiles
  local scatter = {
    name = "scatter",
    shader = "bin/scatter.comp",
    bind = { "grid", "ids", "runs", "earlier", "binned", "counts", "starts" },
    cost = { bytes = id_bytes + 4 * job.n + 8 * runs, scattered = math.min(runs, job.n) },
  }
  return {
    scratch = { ids = id_bytes, runs = 4 * runs, earlier = 4 * runs },
    passes = {
      grouped.count(job, counting, tune, device),
      offsets_pass(job, counting, tune, device),
      grouped.over_blocks(scatter, shape, job, counting, tune, device),
    },
  }
end

local function widest_on(device)
  return dispatch.is_swiftshader(device) and 8 or WIDEST
end

local function plan_digits(job, tune, device)
  local widest = widest_on(device)
  while widest > NARROWEST and not sort.fits(tune, widest, device) do
    widest = widest - 1
  end
  local count, bits = sorted.digits(job, widest)
  return sorted.plan(job, { count = count, bits = bits }, tune, device)
end

return {
  summary = "An ordered counting sort, in one round where shared memory allows",
  atomics = "workgroup",
  ordered = true,
  dynamic = true,
  tunables = sort.tunables(FOR_DIGITS),
  defaults = function(job, tune, device)
    local chosen = grouped.defaults(job, job.tiles, tune, device)
    if one_round(job, dispatch.merge(chosen, tune), device) then
      return dispatch.merge(chosen, { ranks = "ballot" })
    end
    local _, bits = sorted.digits(job, widest_on(device))
    if bits <= sorted.NARROW then
      return sort.defaults(sorted.FOR_NARROW, bits, tune, device)
    end
    local wide = device.max_subgroup > 32 and FOR_WIDE_SUBGROUPS or {}
    return sort.defaults(dispatch.merge(FOR_DIGITS, wide), bits, tune, device)
  end,
  plan = function(job, tune, device)
    local shape = one_round(job, tune, device)
    if shape then
      return plan_one_round(job, shape, tune, device)
    end
    return plan_digits(job, tune, device)
  end,
}
