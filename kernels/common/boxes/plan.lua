-- The plan of bin/plain.lua, for boxes.
local dispatch = use("dispatch")
local plain = use("bin/plain")

-- `spec` also has `loops`: the most iterations of one invocation, which some drivers silently cut
-- short. Any frame may bring a box that touches every tile.
return function(job, spec, device)
  if spec.loops >= device.max_iterations then
    return nil, "a box that covers the grid would pass the device's limit on loops"
  end
  local boxes = { input = "boxes", feature_bytes = 16, entries = job.capacity }
  return plain(job, dispatch.merge(spec, boxes), device)
end
