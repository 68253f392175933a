-- Sums each row. ../problem.py names the buffers, and the axes that `job` has.
local dispatch = use("dispatch")

return {
  summary = "One invocation for each row",
  tunables = { workgroup = { 256, 64, 128, 512 } }, -- the first is the default
  defaults = dispatch.fit_workgroup(256), -- or smaller, on a device that needs it
  plan = function(job, tune)
    return {
      passes = {
        {
          name = "sum",
          shader = "sum$ending",
          defines = { WORKGROUP = tune.workgroup, WIDTH = job.width },
          groups = dispatch.divide_up(job.n, tune.workgroup),
          bind = { "cells", "sums" }, -- from binding 0 up
        },
      },
    }
  end,
}
