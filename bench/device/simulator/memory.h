/* A buffer or a shared variable, with what the simulator remembers of it. All but the content is
 * allocated when first needed, and zeroes mean that nothing has happened, so a large buffer costs
 * only the pages that a run touches. */
#pragma once

#include "device/simulator/code.h"

/* Where an undefined value came from: a load of `address`, a shuffle, or, where `op` is
 * CODE_MOST_OPS, the variable in register `address`. Passes count from 1, so zeroes are none. */
typedef struct {
    uint32_t pass : 32 - CODE_OP_BITS, op : CODE_OP_BITS;
    uint32_t address;
} Origin;

typedef enum {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_ATOMIC_READ,
    ACCESS_ATOMIC_WRITE,
    ACCESS_KINDS
} AccessKind;

/* The time also tells the pass and the workgroup. */
typedef struct {
    uint32_t time;
    uint32_t who; /* the operation, above CODE_LANE_BITS of the lane */
} Access;

/* Of the accesses of one kind to one word: the latest, and of those not ordered before it the one
 * that takes the widest barrier to order. */
typedef struct {
    Access latest, other;
} Witnesses;

/* A time for accesses of the same workgroup, and one for those of any. */
typedef struct {
    uint32_t near, far;
} Horizon;

typedef struct {
    const char *name;
    uint64_t size;
    bool is_shared;
    bool is_borrowed; /* `bytes` is not its own, and is never written */
    uint8_t *bytes;
    uint8_t *defined; /* a bit for each bit; NULL where all are */
    Origin *origins;  /* for each word that was given an undefined value */

    uint32_t grain; /* log2 of the bytes that races are told apart by */
    uint32_t since; /* when the pass began, or the workgroup that it belongs to */
    unsigned kinds; /* a bit for each kind of access since then */
    Witnesses *witnesses[ACCESS_KINDS];
    Horizon *released; /* for each word: what atomic writes to it have published */
} Memory;

/* Makes the content undefined. Running out of memory is ERROR_UNSUPPORTED. */
bool memory_reset(Memory *memory, Error *err);
/* Gives it `content`, which it keeps pointing to unless it is `written`. */
bool memory_set(Memory *memory, const void *content, bool written, Error *err);
void memory_free(Memory *memory);

void memory_fill(Memory *memory, uint64_t offset, uint64_t size, uint32_t word);
bool memory_copy(Memory *to, uint64_t to_offset, const Memory *from, uint64_t from_offset,
                 uint64_t size, Error *err);
bool memory_need_origins(Memory *memory, Error *err);

/* What nothing wrote reads as `poison`. A bit that was computed from it reads as the opposite of
 * what luck gave, so that a checker objects exactly where such a bit matters. */
void memory_read(const Memory *memory, uint32_t poison, void *into);
/* The first word that holds such a bit, or `size` / 4. */
uint64_t memory_first_guess(const Memory *memory);
