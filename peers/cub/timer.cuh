// Runs a job, and times it on the device between two events.
#pragma once

#include "job.cuh"

#include <vector>

class Timer {
  public:
    // Reads the options `launch` and `evict_bytes`, and runs the job once. `device` must outlive
    // the timer, whose CUDA objects live until the process ends.
    Timer(Device &device, Job job, const Options &options);

    // One run, launched as a timed one is. Returns when it has ended.
    void run() const;

    // Times `count` runs, in microseconds. Each cold one follows a read of the eviction buffer.
    std::vector<double> sample(size_t count, bool cold) const;

    struct Gate;

  private:
    void enqueue_eviction() const;

    const Device &device;
    Job timed_run; // Enqueues the start event, the job and the stop event
    cudaEvent_t start = nullptr;
    cudaEvent_t stop = nullptr;
    volatile Gate *gate = nullptr;
    uint4 *eviction = nullptr;
    size_t eviction_vectors = 0;
};
