-- 1. reset   zero the total
-- 2. select  read 8 bytes a feature and write 4 a survivor; one global atomic a subgroup
local dispatch = use("dispatch")
local features = use("select/features").points
local plain = use("select/plain")

return {
  summary = "Rank survivors by ballot, one global atomic per subgroup",
  atomics = "subgroup",
  ordered = false,
  dynamic = true,
  tunables = { workgroup = dispatch.workgroups(256), subgroup = dispatch.SUBGROUPS },
  defaults = dispatch.fit_subgroups(256),
  plan = plain.subgroup(features),
}
