-- The plan that the density methods share: reset, and count. Each brings its own count.comp.
local dispatch = use("dispatch")

local RESET_WORKGROUP, MOST_RESET_GROUPS = 256, 1024

local function reset(job, device)
  local workgroup = dispatch.workgroup_within(RESET_WORKGROUP, device.max_workgroup)
  local groups = dispatch.divide_up(job.tiles, workgroup)
  return {
    name = "reset",
    shader = "density/reset.comp",
    defines = { WORKGROUP = workgroup },
    groups = math.min(groups, MOST_RESET_GROUPS, device.max_groups),
    bind = { "grid", "counts" },
    push = { job.n, job.tiles },
    cost = { bytes = 4 * job.tiles },
  }
end

-- `spec` has the count pass's `groups`, `defines` and global `atomics`.
return function(job, spec, device)
  local weighted = job.weights == "u32"
  return {
    passes = {
      reset(job, device),
      {
        name = "count",
        shader = "count.comp",
        defines = dispatch.merge(spec.defines, { WEIGHTED = weighted }),
        groups = dispatch.fold(spec.groups, device),
        bind = { "grid", "points", "counts", weighted and "weights" or nil },
        push = { job.n, job.tiles, spec.groups },
        cost = {
          bytes = (weighted and 12 or 8) * job.n,
          atomics = spec.atomics,
          addresses = job.tiles,
        },
      },
    },
  }
end
