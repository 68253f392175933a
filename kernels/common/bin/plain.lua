-- The plan that the plain binning methods share: reset, count, scan, scatter. Each brings its own
-- count.comp and scatter.comp.
local dispatch = use("dispatch")
local scan = use("scan")

-- `spec` has `block`, the features of one workgroup; `defines`; `atomics`, the global atomics of
-- one pass; and optionally `subgroup`.
return function(job, spec, device)
  local function pass(name, bind, bytes, scattered)
    return {
      name = name,
      shader = name .. ".comp",
      defines = spec.defines,
      subgroup = spec.subgroup,
      groups = dispatch.fold(dispatch.divide_up(job.n, spec.block), device),
      bind = bind,
      cost = {
        bytes = bytes,
        atomics = spec.atomics,
        addresses = job.tiles,
        scattered = scattered,
      },
    }
  end
  local plan = {
    scratch = { cursor = 4 * job.tiles },
    passes = {
      { name = "reset", fill = "counts", value = 0 },
      pass("count", { "grid", "points", "counts" }, 8 * job.n, 0),
    },
  }
  scan.add(
    plan,
    { input = "counts", output = "starts", copy = "cursor", count = job.tiles },
    device
  )
  table.insert(
    plan.passes,
    pass("scatter", { "grid", "points", "cursor", "binned" }, 12 * job.n, job.n)
  )
  return plan
end
