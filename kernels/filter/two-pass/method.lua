-- 1. reset   zero the counts
-- 2. select  test the boxes: read 16 bytes a feature and write 4 a candidate
-- 3. launch  size the next dispatch to the candidates
-- 4. refine  test their classes: read 8 bytes a candidate and write 4 a survivor
-- 5. total   copy the survivors' count
-- Passes 2 and 4 each take one global atomic a workgroup.
local features = use("select/features")
local private = use("select/private")
local two_stage = use("select/two_stage")

return {
  summary = "As private, with a pass for the viewport and another for the class",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = private.tunables(features.boxes),
  defaults = private.defaults(features.boxes),
  -- With generated attributes, the viewport and the class pass the same share.
  plan = two_stage(features.boxes, features.attrs, math.sqrt),
}
