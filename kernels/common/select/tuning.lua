-- The tunables that the tuned selections share, and what they ask of a device.
local dispatch = use("dispatch")
local start = use("select/start")

local tuning = {}

local WORKGROUP = 256
local MOST_ITEMS = 32 -- an invocation keeps a bit for each in one word

-- start.lua explains `launch`.
function tuning.tunables(features)
  return {
    workgroup = dispatch.workgroups(WORKGROUP),
    items = dispatch.default_first(features.items, { 1, 2, 4, 8, 16 }),
    launch = start.LAUNCHES,
  }
end

-- The defaults of those tunables, together with all that the user gave.
function tuning.defaults(features, job, given, device)
  local workgroup = dispatch.workgroup_within(WORKGROUP, device.max_workgroup)
  local tune = dispatch.merge({ workgroup = workgroup, items = features.items }, given)
  return dispatch.merge({ launch = start.launch(job, tune) }, tune)
end

-- The subgroup size for a workgroup that uses ballots, or nil and the reason why it cannot.
function tuning.subgroup(workgroup, device)
  return dispatch.subgroup_size({ workgroup = workgroup }, device)
end

-- The default for `ranks`.
function tuning.ranks(workgroup, device)
  return tuning.subgroup(workgroup, device) and "ballot" or "shared"
end

-- Whether a word for each item fits in shared memory, beside what workgroup_scan.glsl takes.
function tuning.can_stage(workgroup, items, ranks, device)
  local scan_words = ranks == "ballot" and workgroup // 4 or workgroup + workgroup // 4
  return 4 * (workgroup * items + scan_words + 1) <= device.max_shared_bytes
end

-- The defines for a workgroup that takes `items` an invocation, or nil and the reason.
function tuning.defines(workgroup, items, ranks, device)
  if items < 1 or items > MOST_ITEMS then
    return nil, ("items must be from 1 to %d"):format(MOST_ITEMS)
  end
  local defines = { WORKGROUP = workgroup, ITEMS = items }
  if ranks == "ballot" then
    local size, why = tuning.subgroup(workgroup, device)
    if not size then
      return nil, why
    end
    defines.SUBGROUP = size
  end
  return defines
end

return tuning
