// The sort problem: one call of DeviceRadixSort. The inputs must survive, which rules out
// DoubleBuffer; this form moves the same bytes, and keeps its second copy in its own storage.
#include "radix.cuh"

namespace {

constexpr int KEY_BITS = 32;

template <typename Key> Job sort_as(Device &device, const Options &options, Bits bits) {
    const bool keep_indices =
        options.choice("formulation", {"pairs", "kept-indices"}) == "kept-indices";
    const std::string values = options.choice("values", {"u32", "index", "none"});
    if (keep_indices && values != "index") {
        throw Unsupported("only values=index has indices to keep");
    }
    const uint32_t n = options.count("n");
    const Key *keys = device.array<Key>("keys", Role::input, n);
    Key *sorted_keys = device.array<Key>("sorted_keys", Role::output, n);
    if (values == "none") {
        return sort_keys(device, keys, sorted_keys, n, bits);
    }

    uint32_t *sorted_values = device.array<uint32_t>("sorted_values", Role::output, n);
    const auto sort_with = [&](const uint32_t *given) {
        return sort_pairs(device, keys, sorted_keys, given, sorted_values, n, bits);
    };
    if (values == "u32") {
        return sort_with(device.array<uint32_t>("values", Role::input, n));
    }
    if (keep_indices) {
        return sort_with(kept_indices(device, n));
    }
    uint32_t *indices = device.array<uint32_t>("indices", Role::scratch, n);
    return [=, sort = sort_with(indices), stream = device.stream] {
        write_indices(indices, n, stream);
        sort();
    };
}

} // namespace

Job make_sort(Device &device, const Options &options) {
    const std::string type = options.choice("key_type", {"u32", "i32", "f32"});
    const int bits =
        options.has("key_bits") ? static_cast<int>(options.number("key_bits", KEY_BITS)) : KEY_BITS;
    if (type == "u32") {
        return sort_as<uint32_t>(device, options, {0, bits});
    }
    const Bits highest{KEY_BITS - bits, KEY_BITS};
    return type == "i32" ? sort_as<int32_t>(device, options, highest)
                         : sort_as<OrderedFloat>(device, options, highest);
}
