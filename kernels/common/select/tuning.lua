-- The tunables that the tuned selections share, and what they ask of a device.
local dispatch = use("dispatch")

local tuning = {}

local MOST_ITEMS = 32 -- an invocation keeps a bit for each in one word

function tuning.items(features)
  return dispatch.default_first(features.items, { 1, 2, 4, 8, 16 })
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
