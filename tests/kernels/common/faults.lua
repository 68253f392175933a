-- A method that is right with `fault=none`, and deliberately broken with each other value.
-- `plan(job, fault, pass)` returns the plan, and `pass(step, groups, bind)` makes a pass of
-- broken.comp. That shader picks its step and its fault by push constants, so that it is compiled
-- once for all of them: each has a macro, such as COUNT or NO_TAIL_GUARD.
return function(spec)
  local defines = {}
  for _, names in ipairs({ spec.steps, spec.faults }) do
    for index, name in ipairs(names) do
      defines[name:upper():gsub("-", "_")] = index
    end
  end
  local function code(name)
    return defines[name:upper():gsub("-", "_")]
  end
  return {
    summary = "Deliberately broken",
    ordered = spec.ordered,
    dynamic = spec.dynamic,
    tunables = { fault = spec.faults },
    plan = function(job, tune)
      return spec.plan(job, tune.fault, function(step, groups, bind)
        local push = { code(step), code(tune.fault) }
        return {
          name = step,
          shader = "broken.comp",
          defines = defines,
          push = push,
          groups = groups,
          bind = bind or spec.bind,
        }
      end)
    end,
  }
end
