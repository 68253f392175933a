-- The plan that the plain binning methods share: reset, count, scan, scatter. Each brings its own
-- count.comp and scatter.comp.
local dispatch = use("dispatch")
local scan = use("scan")

-- `spec` has `block`, the features of one workgroup; `defines`; `atomics`, the global atomics of
-- one pass; and optionally `subgroup`. For other features than points it has `input`, their buffer;
-- `feature_bytes`; and `entries`, how many indices are written.
return function(job, spec, device)
  local input, read = spec.input or "points", (spec.feature_bytes or 8) * job.n
  local function pass(name, bind, written)
    return {
      name = name,
      shader = name .. ".comp",
      defines = spec.defines,
      subgroup = spec.subgroup,
      groups = dispatch.fold(dispatch.divide_up(job.n, spec.block), device),
      bind = bind,
      push = { job.n, job.tiles, job.capacity },
      cost = {
        bytes = read + 4 * written,
        atomics = spec.atomics,
        addresses = job.tiles,
        scattered = written,
      },
    }
  end
  local plan = {
    scratch = { cursor = 4 * job.tiles },
    passes = {
      { name = "reset", fill = "counts", value = 0 },
      pass("count", { "grid", input, "counts" }, 0),
    },
  }
  scan.add(
    plan,
    { input = "counts", output = "starts", copy = "cursor", count = job.tiles },
    device
  )
  table.insert(
    plan.passes,
    pass("scatter", { "grid", input, "cursor", "binned" }, spec.entries or job.n)
  )
  return plan
end
