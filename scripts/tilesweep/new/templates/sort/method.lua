-- A stable radix sort at its simplest and slowest: 32 splits, one for each bit from the lowest.
--
--   inputs   count; keys and values, u32[n]
--   outputs  sorted_keys and sorted_values, u32[n]
local dispatch = use("dispatch")
local scan = use("$scan")

return {
  summary = "Split by one bit at a time",
  atomics = "none", -- or "subgroup", "workgroup" or "global": a label for charts
  ordered = true, -- true promises output in input order, and that is then checked
  -- One plan serves every frame: `job` has the largest sizes, and the shaders read the frame's own
  -- from binding 0. Make it false for shaders that go by the length of an array, or by a define.
  dynamic = true,
  tunables = { workgroup = { 256, 64, 128, 512 } }, -- the first is the default
  defaults = dispatch.fit_workgroup(256), -- or smaller, on a device that needs it
  plan = function(job, tune, device)
    local defines = { WORKGROUP = tune.workgroup }
    -- One invocation for each pair of the largest frame, along x alone. For more groups
    -- than x holds, see dispatch.fold.
    local groups = dispatch.divide_up(job.n, tune.workgroup)
    local bytes = 4 * job.n
    local plan = {
      scratch = { flags = bytes, ranks = bytes, spare_keys = bytes, spare_values = bytes },
      constants = {}, -- small uniform buffers
      passes = {},
    }
    local function add_pass(name, bind)
      local pass = { name = name, shader = name .. "$ending", defines = defines, groups = groups }
      table.insert(plan.passes, dispatch.merge(pass, { bind = bind }))
    end
    local keys, values = "keys", "values" -- inputs must be left as they are
    for bit = 0, 31 do
      local params, to = "bit " .. bit, bit % 2 == 0 and "spare_" or "sorted_"
      plan.constants[params] = { bit }
      add_pass("flag", { "count", params, keys, "flags" }) -- from binding 0 up
      scan.add(plan, { input = "flags", output = "ranks", count = math.max(job.n, 1) }, device)
      add_pass("split", { "count", keys, values, "flags", "ranks", to .. "keys", to .. "values" })
      keys, values = to .. "keys", to .. "values"
    end
    return plan
  end,
}
