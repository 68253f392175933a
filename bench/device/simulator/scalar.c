#include "device/simulator/scalar.h"

#include <math.h>
#include <string.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, HALF_FRACTION = 10 };
enum { HALF_LEAST_EXPONENT = -14 };

static double from_half(uint64_t bits) {
    int exponent = (int)((bits & HALF_INFINITY) >> HALF_FRACTION);
    double fraction = ldexp((double)(bits & low_bits(HALF_FRACTION)), -HALF_FRACTION);
    double size = exponent ? ldexp(1 + fraction, exponent - 1 + HALF_LEAST_EXPONENT)
                           : ldexp(fraction, HALF_LEAST_EXPONENT);
    if ((bits & HALF_INFINITY) == HALF_INFINITY)
        size = fraction > 0 ? NAN : INFINITY;
    return bits & HALF_SIGN ? -size : size;
}

static uint64_t to_half(double real) {
    uint64_t sign = signbit(real) ? HALF_SIGN : 0;
    if (!isfinite(real))
        return sign | (isnan(real) ? HALF_NAN : HALF_INFINITY);
    int exponent = MAX(ilogb(real), HALF_LEAST_EXPONENT);
    uint64_t bits = ((uint64_t)(exponent - HALF_LEAST_EXPONENT) << HALF_FRACTION) +
                    (uint64_t)rint(ldexp(fabs(real), HALF_FRACTION - exponent));
    return sign | MIN(bits, HALF_INFINITY);
}

/* A double has over twice a float's digits, so + - * / and sqrt through it round as floats do. */
static inline double to_real(uint64_t bits, uint32_t width) {
    if (width == 32)
        return (union {
                   uint32_t bits;
                   float real;
               }){(uint32_t)bits}
            .real;
    return width == 16 ? from_half(bits)
                       : (union {
                             uint64_t bits;
                             double real;
                         }){bits}
                             .real;
}

static inline uint64_t from_real(double real, uint32_t width) {
    if (width == 32)
        return (union {
                   float real;
                   uint32_t bits;
               }){(float)real}
            .bits;
    return width == 16 ? to_half(real)
                       : (union {
                             double real;
                             uint64_t bits;
                         }){real}
                             .bits;
}

uint64_t scalar_from_real(double real, uint32_t width) {
    return from_real(real, width);
}

static inline int64_t to_signed(uint64_t bits, uint32_t width) {
    return (int64_t)(bits << (64 - width)) >> (64 - width);
}

/* Where SPIR-V leaves a result open, these do as GPUs commonly do, and never trap. */
static uint64_t truncate_unsigned(double real, uint32_t width) {
    return real >= 2.0 * (double)(UINT64_C(1) << (width - 1)) ? UINT64_MAX
           : real > 0                                         ? (uint64_t)real
                                                              : 0;
}

static uint64_t truncate_signed(double real, uint32_t width) {
    uint64_t limit = UINT64_C(1) << (width - 1), size = truncate_unsigned(fabs(real), 64);
    return real < 0 ? -MIN(size, limit) : MIN(size, limit - 1);
}

static uint64_t quotient(int64_t a, int64_t b) {
    return b == 0 ? UINT64_MAX : b == -1 ? -(uint64_t)a : (uint64_t)(a / b);
}

static int64_t remainder_of(int64_t a, int64_t b) {
    return b == 0 || b == -1 ? 0 : a % b;
}

static int64_t modulo(int64_t a, int64_t b) {
    int64_t left = remainder_of(a, b);
    return left && (left < 0) != (b < 0) ? left + b : left;
}

static uint64_t product_high(uint64_t a, uint64_t b, uint32_t width) {
    if (width < 64)
        return a * b >> width;
    uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
    uint64_t middle = a1 * b0 + (a0 * b0 >> 32);
    return a1 * b1 + (middle >> 32) + ((a0 * b1 + (uint32_t)middle) >> 32);
}

static uint64_t reversed(uint64_t bits, uint32_t width) {
    uint64_t result = 0;
    for (uint32_t i = 0; i < width; i++)
        result = result << 1 | (bits >> i & 1);
    return result;
}

static int highest_bit(uint64_t bits) {
    return bits ? 63 - __builtin_clzll(bits) : -1;
}

static int exponent_of(double real) {
    return real != 0 && isfinite(real) ? ilogb(real) + 1 : 0;
}

static double smooth_step(double from, double to, double x) {
    double t = fmin(fmax((x - from) / (to - from), 0), 1);
    return t * t * (3 - 2 * t);
}

static double quantized(double real) {
    return fabs(real) < ldexp(1, HALF_LEAST_EXPONENT) ? copysign(0, real)
                                                      : from_half(to_half(real));
}

/* The operands as unsigned, signed and floating-point numbers. */
#define A a[lane]
#define B b[lane]
#define C c[lane]
#define SA to_signed(A, widths.in)
#define SB to_signed(B, widths.in)
#define SC to_signed(C, widths.in)
#define FA to_real(A, widths.in)
#define FB to_real(B, widths.in)
#define FC to_real(C, widths.in)
#define REAL(real) from_real(real, widths.out)
#define SHIFT (B & (widths.in - 1))

// clang-format off
#define SCALARS(CORE, EXTENDED, OWN)                                                               \
    CORE(CopyObject, 1, SAME, A)                                                                   \
    CORE(Select, 3, SELECT, A ? B : C)                                                             \
    CORE(IAdd, 2, UPWARD, A + B)                                                                   \
    CORE(ISub, 2, UPWARD, A - B)                                                                   \
    CORE(IMul, 2, PRODUCT, A * B)                                                                  \
    CORE(SNegate, 1, UPWARD, -A)                                                                   \
    CORE(UDiv, 2, ALL, B ? A / B : UINT64_MAX)                                                     \
    CORE(UMod, 2, ALL, B ? A % B : UINT64_MAX)                                                     \
    CORE(SDiv, 2, ALL, quotient(SA, SB))                                                           \
    CORE(SRem, 2, ALL, remainder_of(SA, SB))                                                       \
    CORE(SMod, 2, ALL, modulo(SA, SB))                                                             \
    CORE(ShiftLeftLogical, 2, MOVED, A << SHIFT)                                                   \
    CORE(ShiftRightLogical, 2, MOVED, A >> SHIFT)                                                  \
    CORE(ShiftRightArithmetic, 2, MOVED, SA >> SHIFT)                                              \
    CORE(BitwiseAnd, 2, AND, A & B)                                                                \
    CORE(BitwiseOr, 2, OR, A | B)                                                                  \
    CORE(BitwiseXor, 2, SAME, A ^ B)                                                               \
    CORE(Not, 1, SAME, ~A)                                                                         \
    CORE(BitCount, 1, ALL, __builtin_popcountll(A))                                                \
    CORE(BitReverse, 1, MOVED, reversed(A, widths.in))                                             \
    CORE(BitFieldUExtract, 3, MOVED, A >> (B & 63) & low_bits(C))                                  \
    CORE(BitFieldSExtract, 3, MOVED, C ? to_signed(A >> (B & 63), (uint32_t)MIN(C, 64)) : 0)       \
    CORE(LogicalAnd, 2, AND, A & B)                                                                \
    CORE(LogicalOr, 2, OR, A | B)                                                                  \
    CORE(LogicalNot, 1, SAME, !A)                                                                  \
    CORE(LogicalEqual, 2, ALL, A == B)                                                             \
    CORE(LogicalNotEqual, 2, ALL, A != B)                                                          \
    CORE(IEqual, 2, ALL, A == B)                                                                   \
    CORE(INotEqual, 2, ALL, A != B)                                                                \
    CORE(ULessThan, 2, ALL, A < B)                                                                 \
    CORE(ULessThanEqual, 2, ALL, A <= B)                                                           \
    CORE(UGreaterThan, 2, ALL, A > B)                                                              \
    CORE(UGreaterThanEqual, 2, ALL, A >= B)                                                        \
    CORE(SLessThan, 2, ALL, SA < SB)                                                               \
    CORE(SLessThanEqual, 2, ALL, SA <= SB)                                                         \
    CORE(SGreaterThan, 2, ALL, SA > SB)                                                            \
    CORE(SGreaterThanEqual, 2, ALL, SA >= SB)                                                      \
    CORE(FOrdEqual, 2, ALL, FA == FB)                                                              \
    CORE(FOrdNotEqual, 2, ALL, islessgreater(FA, FB))                                              \
    CORE(FOrdLessThan, 2, ALL, FA < FB)                                                            \
    CORE(FOrdLessThanEqual, 2, ALL, FA <= FB)                                                      \
    CORE(FOrdGreaterThan, 2, ALL, FA > FB)                                                         \
    CORE(FOrdGreaterThanEqual, 2, ALL, FA >= FB)                                                   \
    CORE(FUnordEqual, 2, ALL, !islessgreater(FA, FB))                                              \
    CORE(FUnordNotEqual, 2, ALL, FA != FB)                                                         \
    CORE(FUnordLessThan, 2, ALL, !(FA >= FB))                                                      \
    CORE(FUnordLessThanEqual, 2, ALL, !(FA > FB))                                                  \
    CORE(FUnordGreaterThan, 2, ALL, !(FA <= FB))                                                   \
    CORE(FUnordGreaterThanEqual, 2, ALL, !(FA < FB))                                               \
    CORE(IsNan, 1, ALL, isnan(FA) != 0)                                                            \
    CORE(IsInf, 1, ALL, isinf(FA) != 0)                                                            \
    CORE(FAdd, 2, ALL, REAL(FA + FB))                                                              \
    CORE(FSub, 2, ALL, REAL(FA - FB))                                                              \
    CORE(FMul, 2, ALL, REAL(FA * FB))                                                              \
    CORE(VectorTimesScalar, 2, ALL, REAL(FA * FB))                                                 \
    CORE(MatrixTimesScalar, 2, ALL, REAL(FA * FB))                                                 \
    CORE(FDiv, 2, ALL, REAL(FA / FB))                                                              \
    CORE(FRem, 2, ALL, REAL(fmod(FA, FB)))                                                         \
    CORE(FMod, 2, ALL, REAL(FA - FB * floor(FA / FB)))                                             \
    CORE(FNegate, 1, SAME, A ^ UINT64_C(1) << (widths.in - 1))                                     \
    CORE(UConvert, 1, MOVED, A)                                                                    \
    CORE(SConvert, 1, MOVED, SA)                                                                   \
    CORE(FConvert, 1, ALL, REAL(FA))                                                               \
    CORE(QuantizeToF16, 1, ALL, REAL(quantized(FA)))                                               \
    CORE(ConvertFToU, 1, ALL, truncate_unsigned(FA, widths.out))                                   \
    CORE(ConvertFToS, 1, ALL, truncate_signed(FA, widths.out))                                     \
    CORE(ConvertUToF, 1, ALL, REAL((double)A))                                                     \
    CORE(ConvertSToF, 1, ALL, REAL((double)SA))                                                    \
    EXTENDED(UMin, 2, ALL, MIN(A, B))                                                              \
    EXTENDED(UMax, 2, ALL, MAX(A, B))                                                              \
    EXTENDED(UClamp, 3, ALL, MIN(MAX(A, B), C))                                                    \
    EXTENDED(SMin, 2, ALL, MIN(SA, SB))                                                            \
    EXTENDED(SMax, 2, ALL, MAX(SA, SB))                                                            \
    EXTENDED(SClamp, 3, ALL, MIN(MAX(SA, SB), SC))                                                 \
    EXTENDED(SAbs, 1, ALL, SA < 0 ? -A : A)                                                        \
    EXTENDED(SSign, 1, ALL, (SA > 0) - (SA < 0))                                                   \
    EXTENDED(FindILsb, 1, ALL, A ? __builtin_ctzll(A) : -1)                                        \
    EXTENDED(FindUMsb, 1, ALL, highest_bit(A))                                                     \
    EXTENDED(FindSMsb, 1, ALL, highest_bit((uint64_t)(SA < 0 ? ~SA : SA)))                         \
    EXTENDED(FMin, 2, ALL, REAL(fmin(FA, FB)))                                                     \
    EXTENDED(NMin, 2, ALL, REAL(fmin(FA, FB)))                                                     \
    EXTENDED(FMax, 2, ALL, REAL(fmax(FA, FB)))                                                     \
    EXTENDED(NMax, 2, ALL, REAL(fmax(FA, FB)))                                                     \
    EXTENDED(FClamp, 3, ALL, REAL(fmin(fmax(FA, FB), FC)))                                         \
    EXTENDED(NClamp, 3, ALL, REAL(fmin(fmax(FA, FB), FC)))                                         \
    EXTENDED(FAbs, 1, SAME, A & low_bits(widths.in - 1))                                           \
    EXTENDED(FSign, 1, ALL, REAL((FA > 0) - (FA < 0)))                                             \
    EXTENDED(Round, 1, ALL, REAL(rint(FA)))                                                        \
    EXTENDED(RoundEven, 1, ALL, REAL(rint(FA)))                                                    \
    EXTENDED(Trunc, 1, ALL, REAL(trunc(FA)))                                                       \
    EXTENDED(Floor, 1, ALL, REAL(floor(FA)))                                                       \
    EXTENDED(Ceil, 1, ALL, REAL(ceil(FA)))                                                         \
    EXTENDED(Fract, 1, ALL, REAL(FA - floor(FA)))                                                  \
    EXTENDED(FMix, 3, ALL, REAL(FA * (1 - FC) + FB * FC))                                          \
    EXTENDED(Step, 2, ALL, REAL(FB < FA ? 0 : 1))                                                  \
    EXTENDED(SmoothStep, 3, ALL, REAL(smooth_step(FA, FB, FC)))                                    \
    EXTENDED(Fma, 3, ALL, REAL(fma(FA, FB, FC)))                                                   \
    EXTENDED(Ldexp, 2, ALL, REAL(ldexp(FA, (int)to_signed(B, 32))))                                \
    EXTENDED(Radians, 1, ALL, REAL(FA * (M_PI / 180)))                                             \
    EXTENDED(Degrees, 1, ALL, REAL(FA * (180 / M_PI)))                                             \
    EXTENDED(Sin, 1, ALL, REAL(sin(FA)))                                                           \
    EXTENDED(Cos, 1, ALL, REAL(cos(FA)))                                                           \
    EXTENDED(Tan, 1, ALL, REAL(tan(FA)))                                                           \
    EXTENDED(Asin, 1, ALL, REAL(asin(FA)))                                                         \
    EXTENDED(Acos, 1, ALL, REAL(acos(FA)))                                                         \
    EXTENDED(Atan, 1, ALL, REAL(atan(FA)))                                                         \
    EXTENDED(Atan2, 2, ALL, REAL(atan2(FA, FB)))                                                   \
    EXTENDED(Sinh, 1, ALL, REAL(sinh(FA)))                                                         \
    EXTENDED(Cosh, 1, ALL, REAL(cosh(FA)))                                                         \
    EXTENDED(Tanh, 1, ALL, REAL(tanh(FA)))                                                         \
    EXTENDED(Asinh, 1, ALL, REAL(asinh(FA)))                                                       \
    EXTENDED(Acosh, 1, ALL, REAL(acosh(FA)))                                                       \
    EXTENDED(Atanh, 1, ALL, REAL(atanh(FA)))                                                       \
    EXTENDED(Pow, 2, ALL, REAL(pow(FA, FB)))                                                       \
    EXTENDED(Exp, 1, ALL, REAL(exp(FA)))                                                           \
    EXTENDED(Exp2, 1, ALL, REAL(exp2(FA)))                                                         \
    EXTENDED(Log, 1, ALL, REAL(log(FA)))                                                           \
    EXTENDED(Log2, 1, ALL, REAL(log2(FA)))                                                         \
    EXTENDED(Sqrt, 1, ALL, REAL(sqrt(FA)))                                                         \
    EXTENDED(InverseSqrt, 1, ALL, REAL(1 / sqrt(FA)))                                              \
    OWN(FIELD, 2, ALL, low_bits(B) << (A & 63))                                                    \
    OWN(UNSIGNED_HIGH, 2, ALL, product_high(A, B, widths.in))                                      \
    OWN(SIGNED_HIGH, 2, ALL, product_high(A, B, widths.in) - (SA < 0 ? B : 0) - (SB < 0 ? A : 0))  \
    OWN(MANTISSA, 1, ALL, REAL(ldexp(FA, -exponent_of(FA))))                                       \
    OWN(EXPONENT, 1, ALL, exponent_of(FA))                                                         \
    OWN(FIRST, 1, SAME, A)                                                                         \
    OWN(SECOND, 2, SECOND, B)
// clang-format on

/* Consecutive lanes go in batches, which compilers turn into vector code for the plain operations.
 */
#define DEFINE(name, operands, spread, result)                                            \
    static void apply_##name(uint64_t *out, const uint64_t *a, const uint64_t *b,         \
                             const uint64_t *c, Widths widths, Lanes lanes) {             \
        (void)a, (void)b, (void)c;                                                        \
        uint64_t kept = low_bits(widths.out);                                             \
        size_t first = lanes.at[0], end = first;                                          \
        if (SPREAD_##spread != SPREAD_ALL)                                                \
            end += lanes_take_batches(&lanes);                                            \
        for (; first < end; first += LANES_PER_BATCH) {                                   \
            uint64_t batch[LANES_PER_BATCH];                                              \
            _Pragma("GCC unroll 8") for (size_t lane = first, i = 0; i < LANES_PER_BATCH; \
                                         lane++, i++) batch[i] = (uint64_t)(result)&kept; \
            memcpy(out + first, batch, sizeof batch);                                     \
        }                                                                                 \
        LANES_EACH(lane, lanes)                                                           \
        out[lane] = (uint64_t)(result)&kept;                                              \
    }
SCALARS(DEFINE, DEFINE, DEFINE)

#define CORE(name, operands, spread, result) {SpvOp##name, operands, SPREAD_##spread, apply_##name},
#define EXTENDED(name, operands, spread, result) \
    {GLSL(name), operands, SPREAD_##spread, apply_##name},
#define OWN(name, operands, spread, result) \
    {SCALAR_##name, operands, SPREAD_##spread, apply_##name},
static const Scalar TABLE[] = {SCALARS(CORE, EXTENDED, OWN)};

const Scalar *scalar_find(uint32_t code) {
    for (size_t i = 0; i < COUNT_OF(TABLE); i++)
        if (TABLE[i].code == code)
            return &TABLE[i];
    return NULL;
}

uint64_t scalar_value(const Scalar *scalar, Widths widths, const uint64_t operands[3]) {
    static const uint16_t FIRST_LANE = 0;
    uint64_t result;
    scalar->apply(&result, operands, operands + 1, operands + 2, widths, (Lanes){&FIRST_LANE, 1});
    return result;
}

static uint64_t spread(const Scalar *scalar, Widths widths, const uint64_t values[3],
                       const uint64_t undefined[3]) {
    uint64_t any = undefined[0] | (scalar->operands > 1 ? undefined[1] | undefined[2] : 0);
    switch (scalar->spread) {
    case SPREAD_SAME:
        return any;
    case SPREAD_UPWARD:
        return any | -any;
    case SPREAD_PRODUCT:
        return (values[0] | undefined[0]) && (values[1] | undefined[1]) ? any | -any : 0;
    case SPREAD_AND:
        return any & (values[0] | undefined[0]) & (values[1] | undefined[1]);
    case SPREAD_OR:
        return any & (~values[0] | undefined[0]) & (~values[1] | undefined[1]);
    case SPREAD_MOVED:
        if (undefined[1] || undefined[2])
            return UINT64_MAX;
        return scalar_value(scalar, widths, (uint64_t[]){undefined[0], values[1], values[2]});
    case SPREAD_SELECT:
        if (undefined[0])
            return undefined[1] | undefined[2] | (values[1] ^ values[2]);
        return undefined[values[0] ? 1 : 2];
    case SPREAD_SECOND:
        return undefined[1];
    default:
        return any ? UINT64_MAX : 0;
    }
}

uint64_t scalar_undefined(const Scalar *scalar, Widths widths, const uint64_t operands[3],
                          const uint64_t undefined[3]) {
    uint64_t own[] = {undefined[0] & low_bits(widths.in), undefined[1], undefined[2]};
    return spread(scalar, widths, operands, own) & low_bits(widths.out);
}
