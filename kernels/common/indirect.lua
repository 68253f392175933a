-- For plans whose shaders call fold_groups() from indirect.glsl.
local dispatch = use("dispatch")

local indirect = {}

-- The `most` for a dispatch of up to `count` workgroups, or nil and the reason to decline.
function indirect.most(count, device)
  local groups = dispatch.fold(math.max(count, 1), device)
  if type(groups) ~= "table" then
    return { groups, 1 }
  elseif groups[3] > device.max_groups_yz then
    return nil, ("the device cannot dispatch %d workgroups"):format(count)
  end
  return { groups[1], groups[2] }
end

return indirect
