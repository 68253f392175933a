/* Arithmetic on scalars, for many lanes at once. A value of any type is held as its bits, widened
 * with zeros to 64; a boolean is one bit wide. All pure. */
#pragma once

#include "shader/spirv.h"

#include <GLSL.std.450.h>

/* An operation is named by its SPIR-V opcode, by GLSL(name), or by one of these. */
#define GLSL(name) (SCALAR_GLSL + GLSLstd450##name)
enum {
    SCALAR_GLSL = 1 << 16,
    SCALAR_FIELD = 1 << 17, /* a mask of b bits from bit a */
    SCALAR_UNSIGNED_HIGH,   /* the upper half of a product */
    SCALAR_SIGNED_HIGH,
    SCALAR_MANTISSA,
    SCALAR_EXPONENT,
    SCALAR_FIRST,
    SCALAR_SECOND,
};

typedef struct {
    const uint16_t *at; /* ascending */
    uint32_t count;
} Lanes;

#define LANES_EACH(lane, lanes)         \
    for (uint32_t lane##_i = 0, (lane); \
         lane##_i < (lanes).count && ((lane) = (lanes).at[lane##_i], 1); lane##_i++)

enum { LANES_PER_BATCH = 8 };

/* If the lanes are consecutive, takes whole batches off their front. Returns how many lanes. */
static inline uint32_t lanes_take_batches(Lanes *lanes) {
    bool consecutive = (uint32_t)(lanes->at[lanes->count - 1] - lanes->at[0]) < lanes->count;
    uint32_t taken = consecutive ? lanes->count / LANES_PER_BATCH * LANES_PER_BATCH : 0;
    *lanes = (Lanes){lanes->at + taken, lanes->count - taken};
    return taken;
}

typedef struct {
    uint32_t in, out; /* bits of the first operand, and of the result */
} Widths;

/* How operands' undefined bits reach the result. */
typedef enum {
    SPREAD_ALL,
    SPREAD_SAME,
    SPREAD_UPWARD,
    SPREAD_PRODUCT,
    SPREAD_AND,
    SPREAD_OR,
    SPREAD_MOVED, /* as the first operand's bits do */
    SPREAD_SELECT,
    SPREAD_SECOND,
} Spread;

typedef struct {
    uint32_t code, operands;
    Spread spread;
    void (*apply)(uint64_t *out, const uint64_t *a, const uint64_t *b, const uint64_t *c,
                  Widths widths, Lanes lanes);
} Scalar;

/* NULL for a code that is no scalar operation. */
const Scalar *scalar_find(uint32_t code);
uint64_t scalar_value(const Scalar *scalar, Widths widths, const uint64_t operands[3]);
/* The bits of the result that depend on the `undefined` bits of the operands. */
uint64_t scalar_undefined(const Scalar *scalar, Widths widths, const uint64_t operands[3],
                          const uint64_t undefined[3]);

/* The nearest float of `width` bits. */
uint64_t scalar_from_real(double real, uint32_t width);

static inline uint64_t low_bits(uint64_t count) {
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}
