/* Walking SPIR-V modules. */
#pragma once

#include "base/list.h"
#include "shader/shader.h"

#include <spirv_cross_c.h>

enum { SPIRV_BOUND_WORD = 3, SPIRV_HEADER_WORDS = 5 };

static inline bool spirv_has_header(const uint32_t *words, size_t bytes) {
    return bytes % sizeof *words == 0 && bytes / sizeof *words >= SPIRV_HEADER_WORDS &&
           words[0] == SpvMagicNumber;
}

static inline SpvOp spirv_op(const uint32_t *instruction) {
    return (SpvOp)(*instruction & SpvOpCodeMask);
}

static inline uint32_t spirv_length(const uint32_t *instruction) {
    return *instruction >> SpvWordCountShift;
}

static inline bool spirv_is_whole(const uint32_t *instruction, const uint32_t *end) {
    return instruction < end && spirv_length(instruction) &&
           spirv_length(instruction) <= (size_t)(end - instruction);
}

/* A loop in which `at` points to each instruction of a module that has a header. */
#define SPIRV_EACH(at, words, bytes)                          \
    for (const uint32_t *(at) = (words) + SPIRV_HEADER_WORDS; \
         spirv_is_whole(at, (words) + (bytes) / sizeof(uint32_t)); (at) += spirv_length(at))

typedef LIST_OF(uint32_t) Words;

void spirv_append(Arena *arena, Words *module, const uint32_t *words, size_t count);

/* Makes `module`, which lies in the shader's arena, its words. */
static inline void spirv_adopt(Shader *shader, Words module) {
    shader->words = module.items;
    shader->bytes = module.count * sizeof(uint32_t);
}

/* Parses the module with SPIRV-Cross. The caller destroys `context`, after a failure too. */
bool spirv_open(const Shader *shader, spvc_backend backend, spvc_context *context,
                spvc_compiler *cross, Error *err);

/* Such as "RayQueryKHR". */
const char *spirv_capability_name(Arena *arena, SpvCapability capability);

/* Gives specialization constants the values of `defines`, by id or name, and makes plain constants
 * of them all. The module must be valid. */
bool spirv_specialize(Shader *shader, const json_t *defines, Error *err);

/* Moves the module's source lines to the shader's table, and drops its source text and paths. */
void spirv_take_lines(Shader *shader);

/* For each id of a valid module, the instruction that makes it. */
const uint32_t **spirv_declarations(Arena *arena, const Shader *shader);

/* For each id, whether the shader's entry point, or a function that it calls, refers to it. */
const bool *spirv_used_ids(Arena *arena, const Shader *shader);

/* For the oldest Vulkan that takes its version. */
bool spirv_validate(const Shader *shader, Error *err);
