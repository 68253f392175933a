-- 1. reset     zero the count
-- 2. select    read 20 bytes a feature and write 4 a survivor that fits; one global atomic a
--              workgroup, which notes where its run lies
-- 3. detect    write the total, and dispatch the next pass if it is more than the room
-- 4. overflow  blocks whose runs did not fit read 20 bytes a feature again, and write the rest
local features = use("select/features").boxes_and_attrs
local paged = use("select/paged")
local private = use("select/private")

return {
  summary = "As private; blocks that did not fit are tested again, into the overflow",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = private.tunables(features),
  defaults = private.defaults(features),
  plan = paged.private(features),
}
