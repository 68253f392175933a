/* Threads, the memo and the disk cache. */
#include "unit.h"

#include "cache/cache.h"
#include "cache/memo.h"
#include "platform/file.h"
#include "platform/system.h"
#include "platform/thread.h"

#include <stdatomic.h>
#include <stdlib.h>

static void mark_slice(void *marks, Slice slice) {
    for (uint64_t i = slice.begin; i < slice.end; i++)
        ((uint8_t *)marks)[i]++;
}

TEST(parallel_loops_reach_every_element_once) {
    static const size_t SIZES[] = {0, 1, 17, 5 * MIB + 3};
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        size_t size = SIZES[i];
        uint8_t *marks = arena_allocate(&arena, size, 1), *copy = arena_allocate(&arena, size, 1);
        parallel_for(size, mark_slice, marks);
        parallel_copy(copy, marks, size);
        assert_true(parallel_equal(copy, memset(marks, 1, size), size));
        if (size) {
            copy[size - 1] = 0;
            assert_false(parallel_equal(copy, marks, size));
        }
    }
}

enum { KEYS = 3000 };
static atomic_uint made;

static void *make(void *context) {
    (void)context;
    made++;
    return allocate(1, 1);
}

static void ask_for_all(void *memo) {
    for (uint64_t key = 0; key < KEYS; key++)
        memo_get(memo, key, make, NULL);
}

TEST(a_memo_makes_each_value_once) {
    Memo *memo = memo_create(free);
    Thread *other = thread_start(ask_for_all, memo);
    ask_for_all(memo);
    thread_join(&other);
    memo_trim(memo, KEYS);
    ask_for_all(memo);
    assert_int_equal(made, KEYS);
    memo_trim(memo, KEYS - 1);
    ask_for_all(memo);
    assert_int_equal(made, 2 * KEYS);
    memo_destroy(&memo);
}

TEST(a_damaged_cache_entry_is_a_miss) {
    size_t size;
    system_set_variable("TILESWEEP_CACHE", test_folder());
    assert_null(cache_load(&arena, ".", 1, &size));
    cache_store(".", 1, "content", 7);
    assert_memory_equal(cache_load(&arena, ".", 1, &size), "content", 7);
    assert_int_equal(size, 7);
    const char *entry = arena_format(&arena, "%s/%016x", test_folder(), 1);
    assert_ok(file_append(entry, "more", 4, &err));
    assert_null(cache_load(&arena, ".", 1, &size));
}

SUITE(base, CASE(parallel_loops_reach_every_element_once), CASE(a_memo_makes_each_value_once),
      CASE(a_damaged_cache_entry_is_a_miss))
