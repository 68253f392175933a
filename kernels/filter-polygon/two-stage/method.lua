-- 1. reset   zero the counts
-- 2. select  test against the polygon's box: read 8 bytes a feature and write 4 a candidate
-- 3. launch  size the next dispatch to the candidates
-- 4. refine  test them against every edge: read 12 bytes a candidate and write 4 a survivor
-- 5. total   copy the survivors' count
-- Passes 2 and 4 each take one global atomic a workgroup.
local features = use("select/features")
local private = use("select/private")
local two_stage = use("select/two_stage")

-- The problem's polygon fills about half of its box.
local function share_in_box(survival)
  return math.min(2 * survival, 1)
end

return {
  summary = "List the points in the polygon's box, then test only those against it",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = private.tunables(features.points_in_polygon),
  defaults = private.defaults(features.points_in_polygon),
  plan = two_stage(features.points, features.points_in_polygon, share_in_box),
}
