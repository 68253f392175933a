-- 1. reset   zero the total
-- 2. select  read 20 bytes a feature and write 4 a survivor; one global atomic a survivor
local dispatch = use("dispatch")
local features = use("select/features").boxes_and_attrs
local plain = use("select/plain")

return {
  summary = "Append each survivor with a global atomic on one shared counter",
  atomics = "global",
  ordered = false,
  dynamic = true,
  tunables = { workgroup = dispatch.workgroups(256) },
  defaults = dispatch.fit_workgroup(256),
  plan = plain.global(features),
}
