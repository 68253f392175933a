#include "cache/memo.h"

#include "base/arena.h"
#include "platform/thread.h"

#include <stdlib.h>

enum { BUCKETS = 1024 };

typedef struct Entry {
    struct Entry *next;
    uint64_t key;
    Lock *making;
    void *value;
} Entry;

struct Memo {
    Lock *lock;
    void (*release)(void *value);
    size_t count;
    Entry *buckets[BUCKETS];
};

Memo *memo_create(void (*release)(void *value)) {
    Memo *memo = allocate(1, sizeof *memo);
    memo->lock = lock_create();
    memo->release = release;
    return memo;
}

static Entry *entry_for(Memo *memo, uint64_t key) {
    lock_take(memo->lock);
    Entry **bucket = &memo->buckets[key % BUCKETS], *entry = *bucket;
    while (entry && entry->key != key)
        entry = entry->next;
    if (!entry) {
        entry = allocate(1, sizeof *entry);
        *entry = (Entry){.next = *bucket, .key = key, .making = lock_create()};
        *bucket = entry;
        memo->count++;
    }
    lock_release(memo->lock);
    return entry;
}

void *memo_get(Memo *memo, uint64_t key, void *(*make)(void *context), void *context) {
    Entry *entry = entry_for(memo, key);
    lock_take(entry->making);
    if (!entry->value)
        entry->value = make(context);
    void *value = entry->value;
    lock_release(entry->making);
    return value;
}

void memo_trim(Memo *memo, size_t most) {
    if (memo->count <= most)
        return;
    for (size_t i = 0; i < BUCKETS; i++)
        while (memo->buckets[i]) {
            Entry *entry = memo->buckets[i];
            memo->buckets[i] = entry->next;
            if (entry->value)
                memo->release(entry->value);
            lock_destroy(&entry->making);
            free(entry);
        }
    memo->count = 0;
}

void memo_destroy(Memo **memo) {
    if (!*memo)
        return;
    memo_trim(*memo, 0);
    lock_destroy(&(*memo)->lock);
    free(*memo);
    *memo = NULL;
}
