-- A pass that zeroes up to four buffers, given as { name, words }.
local dispatch = use("dispatch")

return function(buffers, device)
  local workgroup = math.min(256, device.max_workgroup)
  local bind, push, words = {}, { 0, 0, 0, 0 }, 0
  for i, buffer in ipairs(buffers) do
    bind[i], push[i] = table.unpack(buffer)
    words = words + push[i]
  end
  return {
    name = "reset",
    shader = "clear.comp",
    defines = { WORKGROUP = workgroup, BUFFERS = #bind },
    groups = dispatch.fold(dispatch.divide_up(math.max(table.unpack(push)), workgroup), device),
    bind = bind,
    push = push,
    cost = { bytes = 4 * words },
  }
end
