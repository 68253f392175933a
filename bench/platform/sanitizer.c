/* Keeps LeakSanitizer to this program's own leaks. Other builds get nothing from this file. */
#include <dlfcn.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SANITIZED
#endif
#endif

#if defined(SANITIZED) || defined(__SANITIZE_ADDRESS__)
/* A driver that is unloaded takes its pointers with it, and all that it allocated looks lost. */
int dlclose(void *handle) {
    (void)handle;
    return 0;
}

/* The layer's synchronisation checks leak a cycle of shared pointers. */
const char *__lsan_default_suppressions(void) {
    return "leak:libVkLayer_khronos_validation";
}

const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}
#endif
