/* What differs between compilers, and the few helpers that every file uses. */
#ifndef TFCOMPAT_BASE_H
#define TFCOMPAT_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The C backend needs a little-endian machine."
#endif

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define ARCH_X86_64
#elif defined(__aarch64__) || defined(_M_ARM64)
#define ARCH_ARM64
#endif

/* A SPECIALIZED function is always inlined, so that constant arguments choose its code. */
#ifdef _MSC_VER
#include <intrin.h>
#define SPECIALIZED static __forceinline
#define PREFETCH(address) ((void)(address))
#define UNROLL
#define UNROLL_4
#else
#define SPECIALIZED static inline __attribute__((always_inline))
#define PREFETCH(address) __builtin_prefetch(address)
#define UNROLL _Pragma("GCC unroll 16")
#define UNROLL_4 _Pragma("GCC unroll 4")
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { MAX_RANK = 64, CACHE_LINE = 64 }; /* The rank is NumPy's own bound. */

static inline size_t min_size(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t max_size(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t divide_up(size_t a, size_t b) { return a / b + (a % b != 0); }

static inline uint64_t load64(const uint8_t *from) {
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

static inline uint32_t load32(const uint8_t *from) {
    uint32_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

static inline unsigned count_ones(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (unsigned)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

/* `bits` must not be zero. */
static inline unsigned trailing_zeros(uint64_t bits) {
#ifdef _MSC_VER
    unsigned long index;
    if (_BitScanForward(&index, (uint32_t)bits)) return index;
    _BitScanForward(&index, (uint32_t)(bits >> 32));
    return index + 32;
#else
    return (unsigned)__builtin_ctzll(bits);
#endif
}

#endif
