/* A shader, decoded for one subgroup size: a flat list of operations on scalar registers, with
 * every call inlined and every pointer traced to its variable. Immutable once made.
 *
 * Blocks lie in structured order, a construct's merge after all of its body. So lanes that always
 * run from the earliest operation that any of them waits at reconverge as soon as they can. */
#pragma once

#include "base/list.h"
#include "device/simulator/scalar.h"

enum { CODE_OP_BITS = 21, CODE_LANE_BITS = 11 };
enum { CODE_MOST_OPS = (1 << CODE_OP_BITS) - 1, CODE_MOST_LANES = 1 << CODE_LANE_BITS };
enum { LEAST_SUBGROUP = 4, USUAL_SUBGROUP = 32, MOST_SUBGROUP = 128 };

/* Register 0 holds 0, and is the operand that an operation does not use. */
typedef uint32_t Reg;

typedef enum {
    OP_SCALAR,      /* out = scalar(a, b, c) */
    OP_INDEX,       /* out = a + b * stride, where b is below `length` */
    OP_GET,         /* out = scalar `offset` + a of the local `region` */
    OP_SET,         /* sets that to b */
    OP_LOAD,        /* out = the region at byte `offset` + a */
    OP_STORE,       /* stores b there */
    OP_ATOMIC,      /* loads, and with a scalar stores scalar(out, b) */
    OP_EXCHANGE_IF, /* loads, and stores b where that gave c */
    OP_LENGTH,      /* out = the elements of `stride` bytes from `offset` to the region's end */
    OP_BALLOT,      /* out = word `offset` of the subgroup's bits a */
    OP_SHUFFLE,     /* out = a of the subgroup's lane b */
    OP_SCAN,        /* out = scalar over a, by `scan` in clusters of `length`; b is the identity */
    OP_FENCE,       /* by `fence` */
    OP_BARRIER,     /* at `scope` */
    OP_JUMP,        /* lanes where a holds go to `target`, and the others go on */
    OP_END,
    OP_LABEL, /* only while decoding */
} OpKind;

enum {
    FENCE_RELEASE = 1 << 0,
    FENCE_ACQUIRE = 1 << 1,
    FENCE_SHARED = 1 << 2,
    FENCE_BUFFERS = 1 << 3,
    FENCE_DEVICE = 1 << 4,     /* reaches other workgroups */
    FENCE_IN_BARRIER = 1 << 5, /* is part of the barrier beside it */
};

/* An instruction, and the outermost call that led to it, as indices of the shader's words. */
typedef struct {
    uint32_t word, caller;
} Site;

typedef struct {
    OpKind kind;
    Reg out, a, b, c;
    bool temporary; /* no lane but the active ones will read `out` */
    bool polls;     /* an atomic by which a shader can wait */
    bool coherent;  /* an access that fences can order with another workgroup's */
    Widths widths;
    const Scalar *scalar;
    uint32_t region, offset, stride, length;
    union {
        uint32_t target, fence;
        SpvScope scope;
        SpvGroupOperation scan;
    };
    Site site;
} Op;

typedef enum { REGION_BUFFER, REGION_PUSH, REGION_SHARED } RegionKind;

/* A variable in memory. */
typedef struct {
    RegionKind kind;
    const char *name;
    uint32_t set, binding;
    uint32_t bytes; /* of a shared variable, in which each scalar takes at least a word */
    bool zeroed, written;
} Region;

/* A variable of each invocation's own, in consecutive registers. */
typedef struct {
    const char *name;
    Reg first;
    uint32_t count;
    Reg *initial; /* constants; NULL where it starts undefined */
    bool is_built_in;
    SpvBuiltIn built_in;
} Local;

typedef struct {
    Reg reg;
    uint64_t value;
} Constant;

typedef struct {
    Arena arena;
    const Shader *shader;
    uint32_t lanes, subgroup;
    LIST_OF(Op) ops;
    LIST_OF(Region) regions;
    LIST_OF(Local) locals;
    LIST_OF(Constant) constants;
    uint32_t registers;
    Site subgroup_site; /* where it first deals with subgroups; word 0 if nowhere */
    bool polls;         /* has an atomic that could wait for another workgroup's */
} Code;

/* `shader` must outlive the code. What the simulator lacks is ERROR_UNSUPPORTED, by name. */
Code *code_decode(const Shader *shader, uint32_t subgroup, Error *err);
void code_destroy(Code **code);

/* "file:line", and the call that led there. */
const char *code_place(Arena *arena, const Code *code, Site site);
