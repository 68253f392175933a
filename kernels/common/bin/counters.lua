-- The length of a shared array with an element for each tile, or nil and why it does not fit.
local dispatch = use("dispatch")

local FEWEST = 256 -- so that small grids share one shader

-- `what` names the elements, which take `bytes_each`.
return function(job, what, bytes_each, device)
  -- WebGPU rounds each array up to 16 bytes.
  local room = device.max_shared_bytes // bytes_each // 4 * 4
  if job.tiles > room then
    return nil, ("shared memory holds %s for only %d tiles"):format(what, room)
  end
  return math.min(dispatch.power_of_two_above(math.max(job.tiles, FEWEST)), room)
end
