#include "platform/shared.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int open_nameless(void) {
#ifdef __APPLE__
    FILE *stream = tmpfile();
    int file = stream ? fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0) : -1;
    if (stream)
        fclose(stream);
    return file;
#else
    return memfd_create("tilesweep", MFD_CLOEXEC); /* containers keep /dev/shm small */
#endif
}

static void unmap(SharedMemory *memory) {
    if (memory->bytes)
        munmap(memory->bytes, memory->size);
    memory->bytes = NULL;
}

bool shared_grow(SharedMemory *memory, uint64_t size, Error *err) {
    unmap(memory);
    void *bytes = memory->file >= 0 && ftruncate(memory->file, (off_t)size) == 0
                      ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory->file, 0)
                      : MAP_FAILED;
    if (bytes == MAP_FAILED)
        return FAIL(err, ERROR_UNSUPPORTED, "cannot share %.0f MiB of host memory: %s",
                    (double)size / (double)MIB, strerror(errno));
    memory->bytes = bytes;
    memory->size = size;
    return true;
}

SharedMemory *shared_create(uint64_t size, Error *err) {
    SharedMemory *memory = allocate(1, sizeof *memory);
    memory->file = open_nameless();
    if (!shared_grow(memory, size, err))
        shared_destroy(&memory);
    return memory;
}

void shared_destroy(SharedMemory **memory) {
    if (!*memory)
        return;
    unmap(*memory);
    if ((*memory)->file >= 0)
        close((*memory)->file);
    free(*memory);
    *memory = NULL;
}
