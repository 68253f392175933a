/* The columns of the results folder's tables. docs/reference/formats.md describes each. */
#include "results/table.h"

/* clang-format off */
#define TEXT(name) {#name, COLUMN_TEXT, NULL}
#define NUMBER(name) {#name, COLUMN_NUMBER, NULL}
/* A column that stored tables may lack, and what their rows then hold. `api` stays the last. */
#define ADDED(name, type, before) {#name, COLUMN_##type, before}

static const Column RESULTS[] = {
    NUMBER(row), TEXT(config), TEXT(key), TEXT(status), TEXT(problem), TEXT(method),

    TEXT(dataset), TEXT(order), NUMBER(n), NUMBER(tiles), NUMBER(cols), NUMBER(rows),
    NUMBER(survival), TEXT(workload), TEXT(cache), NUMBER(repeats), TEXT(limits),
    NUMBER(workgroup), NUMBER(items), TEXT(tuning),

    NUMBER(median_us), NUMBER(ci_low_us), NUMBER(ci_high_us), NUMBER(worst_us), NUMBER(samples),
    NUMBER(frames), NUMBER(discarded), NUMBER(features_per_s), NUMBER(gb_per_s), NUMBER(stream_us),
    NUMBER(stream_bytes), NUMBER(x_stream), NUMBER(canary_us), TEXT(clock), TEXT(robust),

    TEXT(atomics), TEXT(ordered), TEXT(language), TEXT(requires), TEXT(webgpu),
    NUMBER(shared_bytes), NUMBER(scratch_bytes), NUMBER(buffer_bytes),
    NUMBER(compile_ms), NUMBER(upload_us), NUMBER(readback_us),

    NUMBER(survival_actual), NUMBER(fullest_tile), NUMBER(empty_share), NUMBER(entries),
    NUMBER(distinct_outputs), NUMBER(sum_spread_ulp), NUMBER(seed), TEXT(data_hash),
    TEXT(dataset_hash),

    TEXT(device), TEXT(device_type), TEXT(driver), TEXT(detail),

    ADDED(sanitized, TEXT, ""),
    ADDED(api, TEXT, "vulkan"),
};

static const Column PASSES[] = {
    NUMBER(row), TEXT(key), NUMBER(index), TEXT(pass), NUMBER(median_us), NUMBER(bytes),
};

static const Column SAMPLES[] = {
    NUMBER(row), TEXT(key), NUMBER(sample), NUMBER(us),
};
/* clang-format on */

const Table RESULTS_TABLE = {"results.csv", RESULTS, COUNT_OF(RESULTS), "vulkan webgpu"};
const Table PASSES_TABLE = {"passes.csv", PASSES, COUNT_OF(PASSES), NULL};
const Table SAMPLES_TABLE = {"samples.csv", SAMPLES, COUNT_OF(SAMPLES), NULL};
