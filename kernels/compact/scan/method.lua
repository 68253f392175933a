-- 1. flag     read 8 bytes a feature and write 4
-- 2. scan     sum each block of flags: read 4 bytes a feature
-- 3. scan     the blocks' sums
-- 4. scan     each block's flags into slots: read 4 bytes a feature and write 4
-- 5. scatter  read 4 bytes a feature; read 4 and write 4 a survivor
local dispatch = use("dispatch")
local features = use("select/features").points
local plain = use("select/plain")

return {
  summary = "Flag, prefix sum and scatter, in order",
  atomics = "none",
  ordered = true,
  dynamic = true,
  tunables = { workgroup = dispatch.workgroups(256) },
  defaults = dispatch.fit_workgroup(256),
  plan = plain.scan(features),
}
