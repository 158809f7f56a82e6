/* The kernels for 64-bit Arm, where every CPU has NEON. */
#include "kernels.h"

#ifdef ARCH_ARM64
#include <arm_neon.h>

typedef uint8x16_t Vector;
#define LANES 1

#define load vld1q_u8
#define store vst1q_u8
#define load_lanes(first, last) ((void)(last), load(first))
#define store_lanes(first, last, v) ((void)(last), store(first, v))
#define from_word(word) vcombine_u8(vcreate_u8(word), vcreate_u8(0))
#define shuffle vqtbl1q_u8
#define either vorrq_u8

#define ZIP(half, bits, a, b)   \
    vreinterpretq_u8_u##bits( \
        vzip##half##q_u##bits(vreinterpretq_u##bits##_u8(a), vreinterpretq_u##bits##_u8(b)))

SPECIALIZED Vector zip_low(Vector a, Vector b, size_t size) {
    return size == 1   ? vzip1q_u8(a, b)
           : size == 2 ? ZIP(1, 16, a, b)
           : size == 4 ? ZIP(1, 32, a, b)
                       : ZIP(1, 64, a, b);
}

SPECIALIZED Vector zip_high(Vector a, Vector b, size_t size) {
    return size == 1   ? vzip2q_u8(a, b)
           : size == 2 ? ZIP(2, 16, a, b)
           : size == 4 ? ZIP(2, 32, a, b)
                       : ZIP(2, 64, a, b);
}

/* Gives each byte its own bit of a byte, then adds neighbours until eight bytes are one. */
SPECIALIZED uint64_t high_bits(const uint8_t *bytes) {
    Vector weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201)), bits[4];
    for (int i = 0; i < 4; i++)
        bits[i] = vandq_u8(vtstq_u8(load(bytes + 16 * i), vdupq_n_u8(0x80)), weights);
    Vector sums = vpaddq_u8(vpaddq_u8(bits[0], bits[1]), vpaddq_u8(bits[2], bits[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

#include "vector_transpose.h"
#include "vector_varints.h"

const Kernels neon_kernels = {"neon", count_varints, decode_varints, move_tile, NULL, NULL};
#endif
