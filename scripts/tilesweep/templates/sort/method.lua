-- A stable radix sort at its simplest and slowest: 32 splits, one for each bit from the lowest.
--
--   inputs   keys and values, u32[n]
--   outputs  sorted_keys and sorted_values, u32[n]
local dispatch = use("dispatch")
local scan = use("$scan")

return {
  summary = "Split by one bit at a time",
  atomics = "none", -- or "subgroup", "workgroup" or "global": a label for charts
  ordered = true, -- true promises output in input order, and that is then checked
  tunables = { workgroup = { 256, 64, 128, 512 } }, -- the first is the default
  defaults = dispatch.fit_workgroup(256), -- or smaller, on a device that needs it
  plan = function(job, tune, device)
    local defines = { WORKGROUP = tune.workgroup }
    -- One invocation for each pair. fold spreads the groups over y and z where x is too short.
    local groups = dispatch.fold(dispatch.divide_up(job.n, tune.workgroup), device)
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
      plan.constants[params] = { job.n, bit }
      add_pass("flag", { params, keys, "flags" }) -- bindings 0, 1 and 2
      scan.add(plan, { input = "flags", output = "ranks", count = math.max(job.n, 1) }, device)
      add_pass("split", { params, keys, values, "flags", "ranks", to .. "keys", to .. "values" })
      keys, values = to .. "keys", to .. "values"
    end
    return plan
  end,
}
