#include "timer.cuh"

#include "streaming.cuh"

// Host memory through which the host holds the stream back until a whole sample is queued, so
// that the device never waits for a launch inside the timed span. The idea is nvbench's.
struct Timer::Gate {
    uint32_t open;
    uint32_t timed_out;
};

namespace {

constexpr long long GATE_LIMIT_CYCLES = 4'000'000'000; // About 2 s at full clock
constexpr uint64_t MAX_EVICT_BYTES = uint64_t{1} << 40;
constexpr double MICROSECONDS_PER_MILLISECOND = 1000;

__global__ void wait_at_gate(volatile Timer::Gate *gate) {
    const long long began = clock64();
    while (gate->open == 0) {
        if (clock64() - began > GATE_LIMIT_CYCLES) {
            gate->timed_out = 1;
            return;
        }
    }
}

// The buffer holds zeros, so the store never happens. Without it the loads would be dropped.
__global__ void read_all(size_t count, uint4 *vectors) {
    uint4 loaded[ITEMS_PER_THREAD];
    load_items(vectors, count, loaded);
    uint32_t bits = 0;
    for (const uint4 &vector : loaded) {
        bits |= vector.x | vector.y | vector.z | vector.w;
    }
    if (bits != 0) {
        vectors->x = bits;
    }
}

// Records `work` once, and returns a job that replays it as a CUDA graph.
Job as_graph(const Job &work, cudaStream_t stream) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    work();
    CHECK(cudaStreamEndCapture(stream, &graph));
    size_t nodes = 0;
    CHECK(cudaGraphGetNodes(graph, nullptr, &nodes));
    if (nodes == 0) {
        return [] {}; // A sort of nothing
    }
    CHECK(cudaGraphInstantiate(&executable, graph));
    CHECK(cudaGraphDestroy(graph));
    return [=] { CHECK(cudaGraphLaunch(executable, stream)); };
}

} // namespace

Timer::Timer(Device &device, Job job, const Options &options) : device(device) {
    const std::string launch = options.choice("launch", {"graph", "graph-events", "stream"});
    eviction_vectors =
        divide_up<size_t>(options.number("evict_bytes", MAX_EVICT_BYTES), sizeof(uint4));
    eviction = device.array<uint4>("eviction", Role::eviction, eviction_vectors);
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    void *shared = nullptr;
    CHECK(cudaHostAlloc(&shared, sizeof(Gate), cudaHostAllocMapped));
    gate = static_cast<Gate *>(shared);

    // CUDA loads a kernel at its first launch, and may wait for an idle device to do so. That
    // must not happen behind a closed gate.
    enqueue_eviction();
    job();
    device.wait();

    const cudaStream_t stream = device.stream;
    const auto between_events = [start = start, stop = stop, stream](Job work, unsigned flags) {
        return [=] {
            CHECK(cudaEventRecordWithFlags(start, stream, flags));
            work();
            CHECK(cudaEventRecordWithFlags(stop, stream, flags));
        };
    };
    if (launch == "graph") {
        timed_run = between_events(as_graph(job, stream), cudaEventRecordDefault);
    } else if (launch == "graph-events") {
        timed_run = as_graph(between_events(job, cudaEventRecordExternal), stream);
    } else {
        timed_run = between_events(job, cudaEventRecordDefault);
    }
}

void Timer::enqueue_eviction() const {
    launch_over(eviction_vectors, device.stream, read_all, eviction);
}

void Timer::run() const {
    timed_run();
    device.wait();
}

std::vector<double> Timer::sample(size_t count, bool cold) const {
    // The harness has used the device since the last request, so the first run is not hot.
    run();

    std::vector<double> times;
    while (times.size() < count) {
        gate->open = 0;
        gate->timed_out = 0;
        wait_at_gate<<<1, 1, 0, device.stream>>>(gate);
        CHECK(cudaGetLastError());
        if (cold) {
            enqueue_eviction();
        }
        timed_run();
        gate->open = 1;
        device.wait();
        if (gate->timed_out != 0) {
            throw std::runtime_error("a sample could not be queued ahead of the device; a profiler "
                                     "or CUDA_LAUNCH_BLOCKING makes launches wait");
        }
        float milliseconds = 0;
        CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
        times.push_back(milliseconds * MICROSECONDS_PER_MILLISECOND);
    }
    return times;
}
