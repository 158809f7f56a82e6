#include "crc32c.h"
#include "kernels.h"

/* A register holds a polynomial over GF(2), with x^0 in its top bit. */
static const uint32_t POLYNOMIAL = 0x82f63b78, ONE = 0x80000000;

static uint32_t times_x(uint32_t a) { return a >> 1 ^ (a & 1 ? POLYNOMIAL : 0); }

/* [i][b] is the register after the byte b and then i zero bytes. */
static uint32_t slices[8][256];

static uint32_t update_portable(uint32_t crc, const uint8_t *data, size_t size) {
    for (; size >= 8; data += 8, size -= 8) {
        uint64_t word = load64(data) ^ crc;
        crc = 0;
        UNROLL
        for (int i = 0; i < 8; i++) crc ^= slices[7 - i][word >> 8 * i & 0xff];
    }
    for (; size; size--) crc = crc >> 8 ^ slices[0][(crc ^ *data++) & 0xff];
    return crc;
}

static void fill_slices(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        slices[0][byte] = byte;
        for (int bit = 0; bit < 8; bit++) slices[0][byte] = times_x(slices[0][byte]);
    }
    for (int i = 1; i < 8; i++)
        for (int byte = 0; byte < 256; byte++)
            slices[i][byte] = slices[i - 1][byte] >> 8 ^ slices[0][slices[i - 1][byte] & 0xff];
}

#if defined(ARCH_X86_64)
#include <nmmintrin.h>
#define STEP_8(crc, word) _mm_crc32_u64(crc, word)
#define STEP_1(crc, byte) _mm_crc32_u8((uint32_t)(crc), byte)
#define TARGET "sse4.2"
#elif defined(ARCH_ARM64) && defined(__clang__)
#define STEP_8(crc, word) __builtin_arm_crc32cd((uint32_t)(crc), word)
#define STEP_1(crc, byte) __builtin_arm_crc32cb((uint32_t)(crc), byte)
#define TARGET "crc"
#elif defined(ARCH_ARM64)
#ifndef _MSC_VER
#include <arm_acle.h>
#endif
#define STEP_8(crc, word) __crc32cd((uint32_t)(crc), word)
#define STEP_1(crc, byte) __crc32cb((uint32_t)(crc), byte)
#define TARGET "+crc"
#endif

#ifdef TARGET
#if defined(_MSC_VER) && !defined(__clang__)
#define HARDWARE
#else
#define HARDWARE __attribute__((target(TARGET)))
#endif

/* The instruction takes three cycles, but one can start in each. So three blocks are summed side
   by side, and joined by moving each sum past the blocks that follow it. */
static const size_t BLOCK_BYTES[] = {4096, 256};

/* For each block size, and each byte of a register: what it becomes after a block of zeros. */
static uint32_t shifts[COUNT_OF(BLOCK_BYTES)][4][256];
static bool has_hardware;

static void fill_shifts(uint32_t table[4][256], size_t block) {
    uint32_t power = ONE;
    for (; block; block--) power = power >> 8 ^ slices[0][power & 0xff];
    for (int bit = 31; bit >= 0; bit--, power = times_x(power))
        table[bit / 8][1 << bit % 8] = power;
    for (int i = 0; i < 4; i++)
        for (int byte = 1; byte < 256; byte++)
            table[i][byte] = table[i][byte & (byte - 1)] ^ table[i][byte & -byte];
}

static inline uint32_t shift(uint32_t table[4][256], uint64_t crc) {
    return table[0][crc & 0xff] ^ table[1][crc >> 8 & 0xff] ^ table[2][crc >> 16 & 0xff] ^
           table[3][crc >> 24 & 0xff];
}

/* Sums the last `size` bytes, at least one, of a string that has eight or more. */
HARDWARE SPECIALIZED uint32_t finish(uint64_t crc, const uint8_t *data, size_t size) {
    for (; size > 8; data += 8, size -= 8) crc = STEP_8(crc, load64(data));
    /* The last one to eight bytes take one step, since leading zeros do not change a sum of 0. */
    size_t zeros = 64 - 8 * size;
    uint64_t last = (load64(data + size - 8) >> zeros ^ crc) << zeros;
    return (uint32_t)(STEP_8(0, last) ^ crc >> 4 * size >> 4 * size);
}

HARDWARE static uint32_t update_hardware(uint64_t crc, const uint8_t *data, size_t size) {
    if (size < 8) {
        for (; size; size--) crc = STEP_1(crc, *data++);
        return (uint32_t)crc;
    }
    UNROLL
    for (size_t level = 0; level < COUNT_OF(BLOCK_BYTES); level++) {
        size_t block = BLOCK_BYTES[level];
        for (; size > 3 * block; data += 3 * block, size -= 3 * block) {
            uint64_t second = 0, third = 0;
            UNROLL_4
            for (size_t at = 0; at < block; at += 8) {
                crc = STEP_8(crc, load64(data + at));
                second = STEP_8(second, load64(data + block + at));
                third = STEP_8(third, load64(data + 2 * block + at));
            }
            crc = shift(shifts[level], shift(shifts[level], crc) ^ second) ^ third;
        }
    }
    return finish(crc, data, size);
}

/* Strings too short for blocks of their own go side by side, as far as the shortest reaches. */
enum { LANES = 4, MOST_LANE_BYTES = 2048 };

HARDWARE static bool sum_side_by_side(const Reader *strings, uint32_t *sums) {
    size_t shortest = SIZE_MAX, longest = 0;
    uint64_t crcs[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++) {
        shortest = min_size(shortest, remaining(strings[i]));
        longest = max_size(longest, remaining(strings[i]));
        crcs[i] = UINT32_MAX;
    }
    if (shortest < 8 || longest > MOST_LANE_BYTES) return false;
    size_t at = 0;
    for (; at + 8 < shortest; at += 8) {
        UNROLL
        for (int i = 0; i < LANES; i++) crcs[i] = STEP_8(crcs[i], load64(strings[i].pos + at));
    }
    UNROLL
    for (int i = 0; i < LANES; i++)
        sums[i] = ~finish(crcs[i], strings[i].pos + at, remaining(strings[i]) - at);
    return true;
}

static bool uses_hardware(void) { return has_hardware && kernels() != &portable_kernels; }
#endif

void crc32c_init(void) {
    fill_slices();
#ifdef TARGET
    has_hardware = cpu_has_crc32c();
    for (size_t level = 0; level < COUNT_OF(BLOCK_BYTES); level++)
        fill_shifts(shifts[level], BLOCK_BYTES[level]);
#endif
}

uint32_t crc32c(uint32_t crc, const uint8_t *data, size_t size) {
#ifdef TARGET
    if (uses_hardware()) return ~update_hardware(~crc, data, size);
#endif
    return ~update_portable(~crc, data, size);
}

void crc32c_each(const Reader *strings, size_t count, uint32_t *sums) {
    for (size_t i = 0; i < count; i++) {
#ifdef TARGET
        bool starts_group = i % LANES == 0 && i + LANES <= count;
        if (starts_group && uses_hardware() && sum_side_by_side(strings + i, sums + i)) {
            i += LANES - 1;
            continue;
        }
#endif
        sums[i] = crc32c(0, strings[i].pos, remaining(strings[i]));
    }
}
