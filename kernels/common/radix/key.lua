-- What the `sort` methods share: the axes as a `spec`, and the defines of key.glsl.
local key = {}

local TYPES = { u32 = 0, i32 = 1, f32 = 2 } -- as in key.glsl

key.HANDLES = { "key_type", "key_bits", "values" }

-- As common/sort.lua describes it.
function key.spec(job)
  return {
    n = job.n,
    count = "count",
    keys = "keys",
    key_type = job.key_type,
    key_bits = job.key_bits,
    values = job.values == "u32" and "values" or nil,
    sorted_keys = "sorted_keys",
    sorted_values = job.values ~= "none" and "sorted_values" or nil,
  }
end

function key.defines(spec)
  return {
    KEY_TYPE = TYPES[spec.key_type or "u32"],
    KEY_BITS = spec.key_bits or 32,
    COUNT_WORD = spec.count_word or 0,
  }
end

-- How many digits of `bits` cover what is compared. They are an ordinal's highest.
function key.digits(spec, bits)
  return ((spec.key_bits or 32) + bits - 1) // bits
end

return key
