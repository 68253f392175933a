-- The pass that opens a selection's frame.
--
--   launch  `direct` dispatches workgroups for the largest count, and those past the frame's leave
--           at once. `indirect` first works out how many the frame needs
local dispatch = use("dispatch")
local passes = use("select/passes")

local start = {}

start.LAUNCHES = { "direct", "indirect" }

-- Up to here, idle workgroups cost a small frame less than fitting them costs a full one.
local MOST_DIRECT_GROUPS = 8192
local LAUNCH_BYTES = 16

-- The default for `launch`.
function start.launch(job, tune)
  return job.n <= MOST_DIRECT_GROUPS * tune.workgroup * tune.items and "direct" or "indirect"
end

-- Makes each pass over a chunk indirect. Returns their reaches, as start.comp reads them.
local function make_indirect(plan, features)
  local reaches = {}
  for _, pass in ipairs(plan.passes) do
    if pass.groups and pass.defines and pass.defines[features.define] then
      local first, room = table.unpack(pass.push)
      pass.groups, pass.indirect = nil, { "launches", offset = 4 * #reaches, size = LAUNCH_BYTES }
      dispatch.append(reaches, { first, room, pass.defines.WORKGROUP * pass.defines.ITEMS, 0 })
    end
  end
  return reaches
end

-- Puts the pass at the front of a finished plan, if it has anything to do, and returns the plan.
-- `counter` is optional: a buffer whose first word it zeroes, sooner than a fill would.
function start.add(plan, features, counter, tune, device)
  local reaches = tune.launch == "indirect" and make_indirect(plan, features) or {}
  local launches = #reaches // 4
  local pass = {
    name = counter and "reset" or "launch",
    shader = "select/start.comp",
    defines = passes.defines(features, { RESETS = counter ~= nil, LAUNCHES = launches }),
    groups = 1,
    bind = { counter and { counter, binding = 3 } },
    cost = { bytes = 4 + 2 * LAUNCH_BYTES * launches },
  }
  if launches > 0 then
    plan.scratch = dispatch.merge({ launches = LAUNCH_BYTES * launches }, plan.scratch)
    plan.constants = dispatch.merge({ reaches = reaches }, plan.constants)
    pass.push = { device.max_groups, device.max_groups_yz }
    dispatch.append(pass.bind, {
      { features.block, binding = 0 },
      { "launches", binding = 4 },
      { "reaches", binding = 5 },
    })
  end
  if counter or launches > 0 then
    table.insert(plan.passes, 1, pass)
  end
  return plan
end

return start
