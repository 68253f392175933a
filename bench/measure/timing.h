/* Times a proved runner, and the streaming pass that its time is divided by. */
#pragma once

#include "measure/meter.h"

typedef struct {
    StoppingRule rule;
    bool cold;
    double run_s; /* roughly what one run takes */
} TimingRequest;

/* The total, from one pair of timestamps a sample. */
bool timing_total(Meter *meter, Runner *runner, const TimingRequest *request, Samples *samples,
                  Error *err);

/* Each pass's median, from samples of their own, since a timestamp between passes costs time. */
bool timing_passes(Meter *meter, Runner *runner, const TimingRequest *request, double *us,
                   Error *err);

typedef struct {
    double us;      /* 0 where the problem has no streaming pass */
    uint64_t bytes; /* read and written */
} Stream;

/* The fastest of a few shapes of a kernel that reads each input once and writes as many bytes as
 * the output has. Its output is checked too. Overwrites the scene's outputs on the device. */
bool timing_stream(Meter *meter, const Scene *scene, const TimingRequest *request, Stream *stream,
                   Error *err);
/* Compiles most of that for a GPU ahead of use. Any thread may call it. */
void timing_prepare_stream(const Meter *meter, const Scene *scene);
