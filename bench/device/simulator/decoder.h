/* The steps behind code_decode, which trust the module to be valid. A composite value is the list
 * of its scalars' registers. */
#pragma once

#include "device/simulator/code.h"

#include <setjmp.h>

typedef struct {
    uint32_t offset, matrix_stride;
    bool row_major, coherent;
} MemberLayout;

typedef struct Type {
    SpvOp kind;
    uint32_t width;             /* of a scalar, or of those in a vector or matrix */
    uint32_t length;            /* its parts; 0 for a scalar or a runtime array */
    const struct Type *element; /* or what a pointer points to */
    const uint32_t *members;    /* ids */
    uint64_t scalars, shared_bytes;
    uint32_t array_stride;
    LIST_OF(MemberLayout) layouts;
} Type;

typedef struct {
    const Type *type;
    const Reg *regs;
} Value;

/* What a pointer points to. Offsets count registers in a local, and bytes in a region. */
typedef struct {
    const Type *type;
    bool is_local;
    uint32_t variable; /* an index into the code's locals or regions */
    uint32_t offset;
    Reg varying;         /* the part of the offset that is known only when it runs */
    MemberLayout member; /* that it lies in */
    bool coherent;
    bool in_row_major; /* a column, whose scalars lie a matrix stride apart */
} Place;

/* All that is known of one of the module's ids. Inlining a function again overwrites its own. */
typedef struct {
    const uint32_t *at; /* the instruction that declares a type, variable, function or block */
    const char *name;
    Type type;
    Value value;
    Place place;
    uint32_t set, binding;
    bool is_built_in, coherent;
    SpvBuiltIn built_in;
    uint32_t label;      /* of a block; 0 until it is found to be reachable */
    const Reg *incoming; /* where the value of a phi, or of a function, is left for it */
    bool is_wide;        /* a result of 64 bits */
} Id;

typedef enum { REGISTER_CONSTANT, REGISTER_RESULT, REGISTER_VARIABLE } RegisterKind;

typedef struct {
    RegisterKind kind;
    uint32_t width;
    uint64_t value;
} Register;

enum { DECODER_KNOWN_CONSTANTS = 1024 };

typedef struct {
    Arena arena;
    const Shader *shader;
    Code *code;
    Id *ids;
    LIST_OF(Register) registers;
    LIST_OF(Op) ops;
    Reg known_constants[DECODER_KNOWN_CONSTANTS];
    Reg lane; /* 0 until subgroup_lane makes it */
    Site site;
    uint32_t labels, depth;
    uint64_t decoded;
    jmp_buf refused;
    Error *err;
} Decoder;

/* instruction.c. The first two leave the decoder by longjmp. */
_Noreturn void decoder_refuse(Decoder *d, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void decoder_lacks(Decoder *d, const uint32_t *at);
void note_widths(Decoder *d);

/* emit.c */
Reg new_register(Decoder *d, RegisterKind kind, uint32_t width);
Reg constant(Decoder *d, uint32_t width, uint64_t value);
Reg constant_real(Decoder *d, uint32_t width, double value);
/* Gives the operation a new `out` if it has a width for one and none yet, and returns it. */
Reg emit(Decoder *d, Op op);
void emit_copy(Decoder *d, Reg to, Reg from);
/* A scalar operation whose result has `width` bits, or those of `a`. Folds constants. */
Reg compute_as(Decoder *d, uint32_t width, uint32_t code, Reg a, Reg b, Reg c);
Reg compute(Decoder *d, uint32_t code, Reg a, Reg b);
Reg choose(Decoder *d, Reg condition, Reg yes, Reg no);
/* Room for the registers of an instruction's result, for the caller to fill. */
Reg *define(Decoder *d, const uint32_t *at);
Reg *room_for(Decoder *d, const Type *type);
/* Consecutive registers for a value that is assigned more than once. */
Reg *new_variable(Decoder *d, const Type *type);

static inline const Type *type_at(const Decoder *d, uint32_t id) {
    return &d->ids[id].type;
}

static inline Value value_at(const Decoder *d, uint32_t id) {
    return d->ids[id].value;
}

/* A value's first register. */
static inline Reg reg_at(const Decoder *d, uint32_t id) {
    return d->ids[id].value.regs[0];
}

static inline uint32_t width_of(const Decoder *d, Reg reg) {
    return d->registers.items[reg].width;
}

static inline uint32_t literal_at(const Decoder *d, uint32_t id) {
    return (uint32_t)d->registers.items[reg_at(d, id)].value;
}

/* types.c */
void type_declare(Decoder *d, const uint32_t *at);
const Type *type_part(const Decoder *d, const Type *type, uint32_t index);
/* The scalars, and the bytes of shared memory, before a part. */
uint64_t type_scalars_before(const Decoder *d, const Type *type, uint32_t index);
uint64_t type_shared_before(const Decoder *d, const Type *type, uint32_t index);
uint32_t type_width_at(const Decoder *d, const Type *type, uint64_t scalar);

/* lower_flow.c: inlines the entry point. */
void lower_entry(Decoder *d, const uint32_t *function);

/* Each of these is false for an instruction that is not its own. */
bool lower_value(Decoder *d, const uint32_t *at);
bool lower_arithmetic(Decoder *d, const uint32_t *at);
bool lower_memory(Decoder *d, const uint32_t *at);
bool lower_sync(Decoder *d, const uint32_t *at);
bool lower_subgroup(Decoder *d, const uint32_t *at);

/* lower_memory.c */
Place place_at(Decoder *d, uint32_t id);
void place_store(Decoder *d, Place place, const Reg *from);
/* An operation on the scalar at `place`. */
Op place_op(Decoder *d, Place place, OpKind kind);
Reg subgroup_lane(Decoder *d);

/* lower_geometry.c: sums of products. `in` are the operands' ids. */
bool lower_geometry(Decoder *d, const uint32_t *at, uint32_t code, const uint32_t *in);

/* optimise.c: drops needless copies, lets short-lived results share registers, resolves labels,
 * and leaves the operations in the code. */
void optimise(Decoder *d);
