-- Right by the specification, but its loop is longer than some drivers run.
return {
  summary = "One workgroup of 64 strides over everything",
  atomics = "global",
  plan = function()
    local bind = { "query", "points", "survivors", "total" }
    return { passes = { { fill = "total" }, { shader = "stride.comp", groups = 1, bind = bind } } }
  end,
}
