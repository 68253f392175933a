-- 1. reset    zero the counts
-- 2. count    read 8 bytes a feature; one global atomic each
-- 3. scan     counts to starts and cursors
-- 4. scatter  read 8 bytes and write 4; one global atomic each
local dispatch = use("dispatch")
local plain = use("bin/plain")

return {
  summary = "Count and scatter, one global atomic per feature",
  atomics = "global",
  ordered = false,
  dynamic = true,
  tunables = { workgroup = dispatch.workgroups(256) },
  defaults = dispatch.fit_workgroup(256),
  plan = function(job, tune, device)
    local defines = { WORKGROUP = tune.workgroup }
    return plain(job, { block = tune.workgroup, defines = defines, atomics = job.n }, device)
  end,
}
