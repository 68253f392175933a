// What a sort compares of a key. Keys stay in memory as they are, whatever their type.
#ifndef KEY_GLSL
#define KEY_GLSL

// KEY_TYPE is one of these.
#define U32 0
#define I32 1
#define F32 2

const uint SIGN = 1u << 31;
const uint LAST_KEY = KEY_TYPE == U32 ? ~0u : ~SIGN; // no key sorts after it
const uint IGNORED_BITS = 32u - KEY_BITS;

// A number that rises with the key's order. Its highest KEY_BITS bits count, and the rest are ones.
uint ordinal_of(uint key) {
#if KEY_TYPE == U32
    uint ordinal = key << IGNORED_BITS;
#elif KEY_TYPE == I32
    uint ordinal = key ^ SIGN;
#else
    uint ordinal = key ^ (uint(int(key) >> 31) | SIGN);
#endif
    return ordinal | ((1u << IGNORED_BITS) - 1u);
}

#endif
