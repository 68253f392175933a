-- A few workgroups each sum a long share of the input in shared memory. Each frame's grid decides
-- how. If it fits the table, or a few slices of it do, every tile has a counter there. If not, the
-- table is a cache that catches the crowded tiles, and other features take a global atomic each.
--
-- 1. reset  zero the counts
-- 2. count  read 8 bytes a feature, or 12 with its weight
local density = use("density/plan")
local dispatch = use("dispatch")

local BUNDLE = 8
local FEWEST_COUNTERS, FEW_COUNTERS, MOST_COUNTERS = 256, 4096, 8192
local MOST_ROUNDS = 64 -- of one workgroup, beyond which there are more workgroups

-- A large table leaves room for one workgroup on a core, so there are fewer and larger ones.
local function defaults(job, tune, device)
  local wanted = dispatch.power_of_two_above(math.max(job.tiles, FEWEST_COUNTERS))
  local counters = tune.counters or math.min(wanted, MOST_COUNTERS, device.max_shared_bytes // 4)
  local large = counters > FEW_COUNTERS
  local workgroup = device.cpu and 128 or large and 1024 or 512
  return {
    workgroup = dispatch.workgroup_within(workgroup, device.max_workgroup),
    counters = counters,
    groups = large and 128 or 256,
  }
end

local function plan(job, tune, device)
  if math.min(tune.slices, tune.groups) < 1 or tune.counters < FEWEST_COUNTERS then
    return nil, ("needs a slice, a workgroup and %d counters"):format(FEWEST_COUNTERS)
  end
  local slices = math.min(dispatch.divide_up(job.tiles, tune.counters), tune.slices)
  local cached = job.tiles > slices * tune.counters
  local slots = dispatch.power_of_two_below(tune.counters // 2)
  local rounds = dispatch.divide_up(job.n, tune.workgroup * BUNDLE)
  local groups = math.min(rounds * slices, math.max(tune.groups, slices, rounds // MOST_ROUNDS))
  return density(job, {
    groups = groups,
    defines = {
      WORKGROUP = tune.workgroup,
      COUNTERS = tune.counters,
      SLICES = slices,
      SLOT_BITS = cached and dispatch.bits_for(slots) or nil,
    },
    atomics = cached and job.n or math.min(job.n, groups // slices * job.tiles),
  }, device)
end

return {
  summary = "Sums in shared memory: every tile of a small grid, the crowded ones of a large one",
  atomics = "workgroup",
  dynamic = true,
  handles = { "weights" },
  tunables = {
    workgroup = dispatch.workgroups(512),
    groups = { 256, 64, 128, 512 }, -- workgroups that share the input
    counters = { 4096, 1024, 8192 }, -- in the table
    slices = { 4, 1, 2, 8 }, -- tables that a grid may fill before the cache takes over
  },
  defaults = defaults,
  plan = plan,
}
