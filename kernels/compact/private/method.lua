-- 1. reset   zero the total
-- 2. select  read 8 bytes a feature and write 4 a survivor; one global atomic a workgroup
local features = use("select/features").points
local private = use("select/private")

return {
  summary = "Rank survivors within the workgroup, one global atomic per workgroup",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = private.tunables(features),
  defaults = private.defaults(features),
  plan = private.plan(features),
}
