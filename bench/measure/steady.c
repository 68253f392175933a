#include "measure/steady.h"

#include "base/json.h"

#define STILL_RISING 0.99
#define LONGEST_WARM_UP 8 /* times the shortest */

bool steady_start(Steady *steady, Error *err) {
    double start = steady->now(steady->context), improved = start, now, best = 0, us;
    do {
        if (!steady->canary(steady->context, true, &us, err))
            return false;
        now = steady->now(steady->context);
        if (best == 0 || us < best * STILL_RISING)
            improved = now;
        best = best == 0 ? us : MIN(best, us);
    } while (now - start < steady->warm_up_s * LONGEST_WARM_UP &&
             (now - start < steady->warm_up_s || now - improved < steady->warm_up_s / 2));
    if (best <= 0)
        return FAIL(err, ERROR_FAILED, "the device's timestamps do not advance");
    /* A brief boost is not the steady state, so the last reading counts unless it is an outlier. */
    steady->reference_us = MIN(us, best * (1 + steady->tolerance));
    steady->first_us = steady->last_us = steady->reference_us;
    return true;
}

static bool take_reading(Steady *steady, bool load, double *slowdown, Error *err) {
    if (!steady->canary(steady->context, load, &steady->last_us, err))
        return false;
    if (!(steady->last_us > 0))
        return FAIL(err, ERROR_FAILED, "the device's timestamps do not advance");
    if (steady->last_us * (1 + steady->tolerance) < steady->reference_us)
        steady->reference_us = steady->last_us;
    *slowdown = steady->last_us / steady->reference_us - 1;
    return true;
}

bool steady_read(Steady *steady, double *slowdown, Error *err) {
    return take_reading(steady, false, slowdown, err);
}

bool steady_wait(Steady *steady, double deadline, double *slowdown, Error *err) {
    bool ok = take_reading(steady, false, slowdown, err);
    while (ok && *slowdown > steady->tolerance && steady->now(steady->context) < deadline)
        ok = take_reading(steady, true, slowdown, err);
    return ok;
}

json_t *steady_to_json(const Steady *steady) {
    json_t *out = json_object();
    json_set_number(out, "reference_us", steady->reference_us);
    json_set_number(out, "first_us", steady->first_us);
    json_set_number(out, "last_us", steady->last_us);
    json_set_number(out, "slowest_kept_us", steady->slowest_kept_us);
    json_set_number(out, "drift", steady->last_us / steady->first_us - 1);
    json_set_number(out, "tolerance", steady->tolerance);
    json_set_count(out, "discarded_batches", steady->discarded_batches);
    return out;
}
