-- A few workgroups each sum a long share of the input in shared memory. Each frame's grid decides
-- how. If it fits the table, or a few slices of it do, every tile has a counter there. If not, the
-- table is a cache that catches the crowded tiles, and other features take a global atomic each.
--
-- 1. reset  zero the counts
-- 2. count  read 8 bytes a feature, or 12 with its weight
local density = use("density/plan")
local dispatch = use("dispatch")

local LANES = 32
local MOST_ROUNDS = 64 -- of one workgroup, beyond which there are more workgroups

local function defaults(_, _, device)
  return {
    workgroup = dispatch.workgroup_within(device.cpu and 128 or 512, device.max_workgroup),
    counters = math.min(4096, device.max_shared_bytes // 4),
  }
end

local function plan(job, tune, device)
  local round = tune.workgroup * tune.items
  if tune.workgroup % LANES ~= 0 then
    return nil, ("the workgroup is not a multiple of %d"):format(LANES)
  elseif math.min(tune.items, tune.slices, tune.groups) < 1 or tune.counters < LANES then
    return nil, ("needs an item, a slice, a group and %d counters"):format(LANES)
  end
  local slices = math.min(dispatch.divide_up(job.tiles, tune.counters), tune.slices)
  local cached = job.tiles > slices * tune.counters
  local rounds = dispatch.divide_up(job.n, round)
  local groups = math.min(rounds * slices, math.max(tune.groups, slices, rounds // MOST_ROUNDS))
  return density(job, {
    groups = groups,
    fill = tune.reset == "fill",
    defines = {
      WORKGROUP = tune.workgroup,
      ITEMS = tune.items,
      COUNTERS = tune.counters,
      SLICES = slices,
      SLOT_BITS = cached and dispatch.bits_for(tune.counters + 1) - 2 or nil,
      STREAK = tune.streak,
      MERGE = tune.merge,
      COPY_BITS = tune.copy_bits,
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
    items = { 8, 4, 16 },
    groups = { 256, 128, 512, 1024 },
    counters = { 4096, 2048, 8192 },
    slices = { 2, 1, 4 },
    streak = { 1, 2, 4 },
    merge = { true, false },
    copy_bits = { 0, 3, 5 },
    reset = { "shader", "fill" },
  },
  defaults = defaults,
  plan = plan,
}
