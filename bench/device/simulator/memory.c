#include "device/simulator/memory.h"

#include <stdlib.h>
#include <string.h>

#define WORD sizeof(uint32_t)

void memory_free(Memory *memory) {
    if (!memory->is_borrowed)
        free(memory->bytes);
    free(memory->defined);
    free(memory->origins);
    for (size_t i = 0; i < ACCESS_KINDS; i++)
        free(memory->witnesses[i]);
    free(memory->released);
    *memory = (Memory){.name = memory->name,
                       .size = memory->size,
                       .is_shared = memory->is_shared,
                       .grain = memory->grain};
}

bool memory_reset(Memory *memory, Error *err) {
    memory_free(memory);
    memory->bytes = allocate_sparse(divide_up(memory->size, WORD), WORD, err);
    memory->defined = allocate_sparse(divide_up(memory->size, WORD), WORD, err);
    return memory->bytes && memory->defined;
}

bool memory_set(Memory *memory, const void *content, bool written, Error *err) {
    if (!written) {
        memory_free(memory);
        memory->bytes = (uint8_t *)content;
        memory->is_borrowed = true;
        return true;
    }
    if (!memory_reset(memory, err))
        return false;
    memcpy(memory->bytes, content, memory->size);
    memset(memory->defined, UINT8_MAX, memory->size);
    return true;
}

bool memory_need_origins(Memory *memory, Error *err) {
    if (!memory->origins)
        memory->origins = allocate_sparse(divide_up(memory->size, WORD), sizeof(Origin), err);
    return memory->origins != NULL;
}

void memory_fill(Memory *memory, uint64_t offset, uint64_t size, uint32_t word) {
    for (uint64_t at = offset; at < offset + size; at += WORD)
        memcpy(memory->bytes + at, &word, WORD);
    memset(memory->defined + offset, UINT8_MAX, size);
}

bool memory_copy(Memory *to, uint64_t to_offset, const Memory *from, uint64_t from_offset,
                 uint64_t size, Error *err) {
    memmove(to->bytes + to_offset, from->bytes + from_offset, size);
    if (from->defined)
        memmove(to->defined + to_offset, from->defined + from_offset, size);
    else
        memset(to->defined + to_offset, UINT8_MAX, size);
    if (from->origins && !memory_need_origins(to, err))
        return false;
    for (uint64_t i = 0; to->origins && i < size / WORD; i++)
        to->origins[to_offset / WORD + i] =
            from->origins ? from->origins[from_offset / WORD + i] : (Origin){0};
    return true;
}

static bool is_guess(const Memory *memory, uint64_t word) {
    return memory->origins && memory->origins[word].pass &&
           ((const uint32_t *)memory->defined)[word] != UINT32_MAX;
}

void memory_read(const Memory *memory, uint32_t poison, void *into) {
    uint32_t *words = memcpy(into, memory->bytes, memory->size);
    for (uint64_t i = 0; memory->defined && i < memory->size / WORD; i++) {
        uint32_t defined = ((const uint32_t *)memory->defined)[i];
        words[i] = (words[i] & defined) | ((is_guess(memory, i) ? ~words[i] : poison) & ~defined);
    }
}

uint64_t memory_first_guess(const Memory *memory) {
    uint64_t word = 0;
    while (word < memory->size / WORD && !is_guess(memory, word))
        word++;
    return word;
}
