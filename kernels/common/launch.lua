-- Lets a large plan start only the workgroups that a frame needs. In a small one, starting them all
-- and letting the idle ones return is quicker than an indirect dispatch.
local dispatch = use("dispatch")
local indirect = use("indirect")

local MANY_FEATURES = 32 << 20
local GRID_COUNT_WORD = 6

-- Changes and returns `plan`. `spec` has:
--   block     the buffer that has the count
--   word      where it has it, unless it is the grid
--   passes    a set of the names of those that take a workgroup for each `features` features
--   extra     optional: how many more workgroups they may need
return function(plan, job, spec, device)
  local extra = spec.extra or 0
  local most = indirect.most(dispatch.divide_up(job.n, spec.features) + extra, device)
  if job.n <= MANY_FEATURES or not most then
    return plan
  end
  for _, pass in ipairs(plan.passes) do
    if spec.passes[pass.name] then
      pass.groups, pass.indirect = nil, "launch"
    end
  end
  plan.scratch.launch = 16
  table.insert(plan.passes, 1, {
    name = "launch",
    shader = "launch.comp",
    defines = { COUNT_WORD = spec.word or GRID_COUNT_WORD },
    groups = 1,
    bind = { spec.block, "launch" },
    push = { most[1], most[2], job.n, spec.features, extra },
  })
  return plan
end
