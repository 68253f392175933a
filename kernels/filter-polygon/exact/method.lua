-- 1. reset   zero the total
-- 2. select  test every point against every edge: read 8 bytes a feature and write 4 a survivor;
--            one global atomic a workgroup
local features = use("select/features").points_in_polygon
local private = use("select/private")

return {
  summary = "Test every point against the polygon",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = private.tunables(features),
  defaults = private.defaults(features),
  plan = private.plan(features),
}
