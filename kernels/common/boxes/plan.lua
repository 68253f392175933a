-- The plan that the box methods share: reset, count, scan, scatter. Each brings its own count.comp
-- and scatter.comp.
local dispatch = use("dispatch")
local scan = use("scan")

-- `spec` has `block`, the boxes of one workgroup; `defines`; `atomics`, the global atomics of one
-- pass; and `loops`, the most iterations of one invocation, which some drivers silently cut short.
return function(job, spec, device)
  if spec.loops >= device.max_iterations then
    return nil, "walking the largest box's tiles would pass the device's limit on loops"
  end
  local function pass(name, bind, written)
    return {
      name = name,
      shader = name .. ".comp",
      defines = spec.defines,
      groups = dispatch.fold(dispatch.divide_up(job.n, spec.block), device),
      bind = bind,
      cost = {
        bytes = 16 * job.n + 4 * written,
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
      pass("count", { "grid", "boxes", "counts" }, 0),
    },
  }
  local counts = { input = "counts", output = "starts", copy = "cursor", count = job.tiles }
  scan.add(plan, counts, device)
  table.insert(plan.passes, pass("scatter", { "grid", "boxes", "cursor", "binned" }, job.capacity))
  return plan
end
