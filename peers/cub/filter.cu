// The filter problem, by DeviceSelect. kernels/filter/cub compares the formulations.
#include "job.cuh"
#include "streaming.cuh"

#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

static_assert(CUB_MAJOR_VERSION >= 3, "the CUB peer needs CUDA 13 or later");

namespace {

struct Query {
    float4 viewport;
    uint32_t class_mask;
    uint32_t n;
};
static_assert(sizeof(Query) == 32, "the size of the query buffer");

struct Filter {
    const Query *query;
    const float4 *boxes;
    const uint32_t *attrs;
    uint32_t *survivors;
    uint32_t *total;
    uint32_t n;
};

// No short circuit: a load that waits for a comparison would leave memory idle.
__device__ bool passes(const Query &query, float4 box, uint32_t attr) {
    const float4 view = query.viewport;
    return (box.x <= view.z) & (box.y <= view.w) & (box.z >= view.x) & (box.w >= view.y) &
           ((attr & query.class_mask) != 0);
}

struct Survives {
    Filter filter;
    __device__ bool operator()(uint32_t index) const {
        const Query query{__ldg(&filter.query->viewport), __ldg(&filter.query->class_mask), 0};
        return passes(query, __ldg(filter.boxes + index), __ldg(filter.attrs + index));
    }
};

constexpr uint32_t REJECTED = UINT32_MAX;

struct IndexOrRejected {
    Survives survives;
    __device__ uint32_t operator()(uint32_t index) const {
        return survives(index) ? index : REJECTED;
    }
};

struct IsIndex {
    __device__ bool operator()(uint32_t value) const {
        return value != REJECTED;
    }
};

// The two ways to keep flags. Whole warps call store, past the last feature too, so their arrays
// are made for whole blocks.
struct ByteFlags {
    uint8_t *bytes;
    __device__ void store(uint32_t index, bool flag) const {
        bytes[index] = flag;
    }
};

struct BitFlags {
    uint32_t *words;
    __device__ void store(uint32_t index, bool flag) const {
        const uint32_t word = __ballot_sync(WHOLE_WARP, flag);
        if (index % WARP_THREADS == 0) {
            words[index / WARP_THREADS] = word;
        }
    }
    __device__ bool operator()(uint32_t index) const {
        return (__ldg(words + index / WARP_THREADS) >> (index % WARP_THREADS)) & 1;
    }
};

template <typename Flags> __global__ void write_flags(uint32_t n, Filter filter, Flags flags) {
    float4 boxes[ITEMS_PER_THREAD];
    uint32_t attrs[ITEMS_PER_THREAD];
    load_items(filter.boxes, n, boxes);
    load_items(filter.attrs, n, attrs);
    const Query query = *filter.query;
#pragma unroll
    for (int item = 0; item < ITEMS_PER_THREAD; ++item) {
        flags.store(item_index(item), passes(query, boxes[item], attrs[item]));
    }
}

using Indices = thrust::counting_iterator<uint32_t>;

template <typename Value, typename Function> auto each_index(Function function) {
    return thrust::transform_iterator<Function, Indices, Value, Value>(Indices(0), function);
}

// DeviceSelect::Flagged and ::If are this call with 64-bit offsets. The tuning is the same.
template <typename Input, typename Flags, typename Predicate>
Job select(Device &device, const Filter &filter, Input input, Flags flags, Predicate predicate) {
    using Select = cub::DispatchSelectIf<Input, Flags, uint32_t *, uint32_t *, Predicate,
                                         cub::NullType, int32_t, cub::SelectImpl::Select>;
    const cudaStream_t stream = device.stream;
    return with_storage(device, [=](void *storage, size_t &bytes) {
        return Select::Dispatch(storage, bytes, input, flags, filter.survivors, filter.total,
                                predicate, cub::NullType(), static_cast<int32_t>(filter.n), stream);
    });
}

template <typename Flags> Job select_flagged(Device &device, const Filter &filter, Flags flags) {
    return select(device, filter, Indices(0), flags, cub::NullType());
}

template <typename Input, typename Predicate>
Job select_if(Device &device, const Filter &filter, Input input, Predicate predicate) {
    return select(device, filter, input, static_cast<cub::NullType *>(nullptr), predicate);
}

template <typename Flags, typename Reader>
Job flag_then_select(Device &device, const Filter &filter, Flags flags, Reader reader) {
    const Job compact = select_flagged(device, filter, reader);
    const cudaStream_t stream = device.stream;
    return [=] {
        launch_over(filter.n, stream, write_flags<Flags>, filter, flags);
        compact();
    };
}

} // namespace

Job make_filter(Device &device, const Options &options) {
    const std::string formulation = options.choice(
        "formulation", {"flags", "flag-bits", "flag-iterator", "if", "if-transform"});
    const uint32_t n = options.count("n");
    const Filter filter{device.array<Query>("query", Role::input, 1),
                        device.array<float4>("boxes", Role::input, n),
                        device.array<uint32_t>("attrs", Role::input, n),
                        device.array<uint32_t>("survivors", Role::output, n),
                        device.array<uint32_t>("total", Role::output, 1),
                        n};
    const Survives survives{filter};
    const size_t flag_count = divide_up<size_t>(n, BLOCK_ITEMS) * BLOCK_ITEMS;

    if (formulation == "flags") {
        const ByteFlags flags{device.array<uint8_t>("flags", Role::scratch, flag_count)};
        return flag_then_select(device, filter, flags, flags.bytes);
    }
    if (formulation == "flag-bits") {
        const size_t words = flag_count / WARP_THREADS;
        const BitFlags flags{device.array<uint32_t>("flags", Role::scratch, words)};
        return flag_then_select(device, filter, flags, each_index<bool>(flags));
    }
    if (formulation == "flag-iterator") {
        return select_flagged(device, filter, each_index<bool>(survives));
    }
    if (formulation == "if") {
        return select_if(device, filter, Indices(0), survives);
    }
    // CUB loads its input coalesced, but tests a run of neighbours in each thread. With the test
    // moved into the input, the boxes are read coalesced too.
    return select_if(device, filter, each_index<uint32_t>(IndexOrRejected{survives}), IsIndex());
}
