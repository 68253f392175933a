#include "results/profile.h"

#include "base/text.h"
#include "plan/bundle.h"

#include <inttypes.h>
#include <string.h>

#define NEAR_CEILING 0.7
#define NEAR_FLOOR 2.5 /* times an empty dispatch */
#define FEW_GROUPS 32

static const char *rate(Arena *arena, uint64_t count, double us) {
    return arena_format(arena, "%s at %.1f a ns", text_from_count(arena, count),
                        (double)count / us / 1e3);
}

static uint64_t product(const json_t *sizes) {
    uint64_t all = json_array_size(sizes) > 0;
    for (size_t i = 0; i < json_array_size(sizes); i++)
        all *= (uint64_t)json_integer_value(json_array_get(sizes, i));
    return all;
}

static bool on_cpu_driver(const json_t *profile) {
    return strcmp(json_get_text(profile, "device_type"), "cpu") == 0;
}

/* Goes by elimination: a pass that is neither short nor near the ceiling is held back by whatever
 * else its method says that it does in bulk. */
static const char *diagnose(Arena *arena, const json_t *pass, double empty_us) {
    enum { WORDS_PER_COSTLY_ACCESS = 16 };
    const json_t *cost = json_object_get(pass, "cost");
    double us = json_get_number(pass, "median_us");
    uint64_t bulk = json_get_count(cost, "bytes") / sizeof(uint32_t) / WORDS_PER_COSTLY_ACCESS;
    uint64_t atomics = json_get_count(cost, "atomics"),
             scattered = json_get_count(cost, "scattered");
    uint64_t addresses = MAX(json_get_count(cost, "addresses"), 1),
             groups = product(json_object_get(pass, "groups"));
    if (us < NEAR_FLOOR * empty_us)
        return "launch: it takes little more than an empty dispatch";
    if (json_get_number(pass, "ceiling_share") > NEAR_CEILING)
        return "bandwidth: it is near the ceiling";
    Texts causes = {0};
    if (atomics > bulk)
        LIST_ADD(arena, causes,
                 arena_format(arena,
                              "global atomics: %s, queueing %" PRIu64 " deep on each of %" PRIu64
                              " words",
                              rate(arena, atomics, us), atomics / addresses, addresses));
    if (scattered > bulk)
        LIST_ADD(arena, causes,
                 arena_format(arena, "scattered writes: %s, each filling only part of a cache line",
                              rate(arena, scattered, us)));
    if (groups && groups < FEW_GROUPS)
        LIST_ADD(arena, causes,
                 arena_format(arena, "parallelism: too few workgroups (%" PRIu64 ") to fill a GPU",
                              groups));
    if (causes.count)
        return texts_join(arena, causes, "; ");
    return json_is_true(json_object_get(cost, "declared"))
               ? "work within the workgroup (shared memory, barriers, arithmetic) or latency"
               : "unknown: give the pass a cost table to have it explained";
}

json_t *profile_create(Arena *arena, const json_t *row, const json_t *calibration) {
    static const char *const COPIED[] = {
        "config",        "device",       "device_type", "status",         "clock",     "n",
        "tiles",         "median_us",    "ci_low_us",   "ci_high_us",     "stream_us", "x_stream",
        "scratch_bytes", "fullest_tile", "empty_share", "survival_actual"};
    json_t *profile = arena_json(arena, json_object()), *passes = json_array(), *timed;
    for (size_t i = 0; i < COUNT_OF(COPIED); i++)
        if (json_object_get(row, COPIED[i]))
            json_object_set(profile, COPIED[i], json_object_get(row, COPIED[i]));
    double ceiling = json_get_number(calibration, "copy_gb_per_s"), sum = 0;
    double empty_us = json_get_number(calibration, "empty_dispatch_us");
    if (json_get_number(row, "stream_us") > 0)
        ceiling = MAX(ceiling, (double)json_get_count(row, "stream_bytes") /
                                   json_get_number(row, "stream_us") / 1e3);
    json_set_number(profile, "ceiling_gb_per_s", ceiling);
    json_set_number(profile, "empty_dispatch_us", empty_us);
    size_t i;
    json_array_foreach(json_object_get(row, "passes"), i, timed)
        sum += json_get_number(timed, "median_us");
    json_array_foreach(json_object_get(row, "passes"), i, timed) {
        json_t *pass = json_deep_copy(
            json_array_get(json_object_get(json_object_get(row, "plan"), "passes"), i));
        double us = json_get_number(timed, "median_us"),
               speed = (double)json_get_count(timed, "bytes") / us / 1e3;
        json_object_del(pass, "shader");
        json_set_number(pass, "median_us", us);
        json_set_number(pass, "share", us / sum);
        const char *unknown =
            on_cpu_driver(profile) ? "unknown: a GPU's bounds do not apply to a CPU driver" : NULL;
        if (json_object_get(timed, "bytes")) {
            json_set_number(pass, "gb_per_s", speed);
            json_set_number(pass, "ceiling_share", speed / ceiling);
        } else {
            json_object_del(pass, "cost");
            unknown = "unknown: a plan gives its costs only for its largest count and grid";
        }
        json_set_text(pass, "bound_by", unknown ? unknown : diagnose(arena, pass, empty_us));
        json_array_append_new(passes, pass);
    }
    json_object_set_new(profile, "passes", passes);
    return profile;
}

static void print_dispatch(Arena *arena, const json_t *pass) {
    printf("   dispatch  %s, %" PRIu64 " bytes shared\n", bundle_pass_shape(arena, pass),
           json_get_count(pass, "shared_bytes"));
    Texts figures = {0};
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(pass, "statistics"), name, value)
        LIST_ADD(arena, figures,
                 arena_format(arena, "%s %s", name, json_scalar_text(arena, value)));
    if (figures.count)
        printf("   driver    %s\n", texts_join(arena, figures, ", "));
}

void profile_print_untimed(const json_t *row) {
    Arena arena = {0};
    printf("%s\non %s\n", json_get_text(row, "config"), json_get_text(row, "device"));
    size_t i;
    json_t *pass;
    json_array_foreach(json_object_get(json_object_get(row, "plan"), "passes"), i, pass) {
        printf("\n%zu. %s\n", i + 1, json_get_text(pass, "name"));
        print_dispatch(&arena, pass);
    }
    arena_free(&arena);
}

static void print_pass(Arena *arena, size_t index, const json_t *pass) {
    const json_t *cost = json_object_get(pass, "cost");
    printf("\n%zu. %s: %.1f us, %.0f%% of the passes\n", index + 1, json_get_text(pass, "name"),
           json_get_number(pass, "median_us"), 100 * json_get_number(pass, "share"));
    if (cost)
        printf("   traffic   %.2f MB%s at %.1f GB/s, %.0f%% of the ceiling\n",
               (double)json_get_count(cost, "bytes") / 1e6,
               json_is_true(json_object_get(cost, "declared")) ? "" : " (the size of its bindings)",
               json_get_number(pass, "gb_per_s"), 100 * json_get_number(pass, "ceiling_share"));
    print_dispatch(arena, pass);
    printf("   bound by  %s\n", json_get_text(pass, "bound_by"));
}

void profile_print(const json_t *profile) {
    Arena arena = {0};
    printf("%s\non %s%s\n\n", json_get_text(profile, "config"), json_get_text(profile, "device"),
           on_cpu_driver(profile) ? " (CPU driver)" : "");
    printf("total      %.1f us (%.1f to %.1f, %s)", json_get_number(profile, "median_us"),
           json_get_number(profile, "ci_low_us"), json_get_number(profile, "ci_high_us"),
           json_get_text(profile, "status"));
    if (json_object_get(profile, "x_stream"))
        printf(", %.2f streaming passes of %.1f us", json_get_number(profile, "x_stream"),
               json_get_number(profile, "stream_us"));
    printf("\nceiling    %.1f GB/s, measured; an empty dispatch takes %.1f us\n",
           json_get_number(profile, "ceiling_gb_per_s"),
           json_get_number(profile, "empty_dispatch_us"));
    if (json_object_get(profile, "fullest_tile"))
        printf("occupancy  the fullest tile holds %" PRIu64
               " (%.2f%% of the features); %.1f%% of tiles are empty\n",
               json_get_count(profile, "fullest_tile"),
               100 * json_get_number(profile, "fullest_tile") /
                   MAX(json_get_number(profile, "n"), 1),
               100 * json_get_number(profile, "empty_share"));
    if (json_object_get(profile, "survival_actual"))
        printf("survival   %.2f%%\n", 100 * json_get_number(profile, "survival_actual"));
    size_t i;
    json_t *pass;
    json_array_foreach(json_object_get(profile, "passes"), i, pass)
        print_pass(&arena, i, pass);
    arena_free(&arena);
}

static json_t *track_name(int track, const char *name) {
    return json_pack("{s:s, s:s, s:i, s:i, s:{s:s}}", "ph", "M", "name", "thread_name", "pid", 1,
                     "tid", track, "args", "name", name);
}

static json_t *slice(int track, const char *name, double start_us, double us,
                     const json_t *details) {
    return json_pack("{s:s, s:s, s:i, s:i, s:f, s:f, s:O*}", "ph", "X", "name", name, "pid", 1,
                     "tid", track, "ts", start_us, "dur", us, "args", details);
}

json_t *profile_trace(Arena *arena, const json_t *profile) {
    enum { TOTAL = 1, PASSES, STREAM };
    json_t *events = json_pack(
        "[{s:s, s:s, s:i, s:{s:s}}, o, o, o, o]", "ph", "M", "name", "process_name", "pid", 1,
        "args", "name", json_get_text(profile, "device"), track_name(TOTAL, "total"),
        track_name(PASSES, "passes, timed apart"), track_name(STREAM, "streaming pass"),
        slice(TOTAL, json_get_text(profile, "config"), 0, json_get_number(profile, "median_us"),
              NULL));
    if (json_object_get(profile, "stream_us"))
        json_array_append_new(
            events, slice(STREAM, "stream", 0, json_get_number(profile, "stream_us"), NULL));
    /* Whole nanoseconds, so that rounding cannot make neighbours overlap. */
    uint64_t start_ns = 0;
    size_t i;
    json_t *pass;
    json_array_foreach(json_object_get(profile, "passes"), i, pass) {
        uint64_t ns = (uint64_t)(json_get_number(pass, "median_us") * 1e3);
        json_array_append_new(events, slice(PASSES, json_get_text(pass, "name"),
                                            (double)start_ns / 1e3, (double)ns / 1e3, pass));
        start_ns += ns + 1;
    }
    return arena_json(arena,
                      json_pack("{s:o, s:s}", "traceEvents", events, "displayTimeUnit", "ns"));
}
