-- Planning for the methods that include lookback.glsl.
local lookback = {}

-- The `patience` tunable: how many reads a workgroup waits for earlier ones, before it does their
-- counting itself. 0 makes that fallback the usual path, which is how it gets verified on a GPU.
lookback.PATIENCE = { 256, 0 }

local OTHER_ITERATIONS = 1024 -- more than an invocation takes outside the look-back

-- Why a plan must decline, or nil. At worst a workgroup counts every earlier block, and each takes
-- it `iterations`.
function lookback.objection(blocks, iterations, tune, device)
  if blocks * iterations + tune.patience > device.max_iterations - OTHER_ITERATIONS then
    return "counting so many late blocks would pass the device's limit on loops"
  end
  return nil
end

return lookback
