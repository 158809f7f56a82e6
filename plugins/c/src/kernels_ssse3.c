/* The kernels for x86-64 with SSSE3. */
#include "kernels.h"

#ifdef ARCH_X86_64
#include <immintrin.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("ssse3"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC target("ssse3")
#endif

typedef __m128i Vector;
#define LANES 1

SPECIALIZED Vector load(const uint8_t *from) { return _mm_loadu_si128((const Vector *)from); }
SPECIALIZED void store(uint8_t *to, Vector v) { _mm_storeu_si128((Vector *)to, v); }
#define load_lanes(first, last) ((void)(last), load(first))
#define store_lanes(first, last, v) ((void)(last), store(first, v))
#define from_word(word) _mm_cvtsi64_si128((long long)(word))
#define shuffle _mm_shuffle_epi8
#define either _mm_or_si128
#define stream(to, v) _mm_stream_si128((Vector *)(to), v)
static void end_streaming(void) { _mm_sfence(); }

SPECIALIZED Vector zip_low(Vector a, Vector b, size_t size) {
    return size == 1   ? _mm_unpacklo_epi8(a, b)
           : size == 2 ? _mm_unpacklo_epi16(a, b)
           : size == 4 ? _mm_unpacklo_epi32(a, b)
                       : _mm_unpacklo_epi64(a, b);
}

SPECIALIZED Vector zip_high(Vector a, Vector b, size_t size) {
    return size == 1   ? _mm_unpackhi_epi8(a, b)
           : size == 2 ? _mm_unpackhi_epi16(a, b)
           : size == 4 ? _mm_unpackhi_epi32(a, b)
                       : _mm_unpackhi_epi64(a, b);
}

SPECIALIZED uint64_t high_bits(const uint8_t *bytes) {
    uint64_t bits = 0;
    for (int i = 0; i < 64; i += 16) bits |= (uint64_t)_mm_movemask_epi8(load(bytes + i)) << i;
    return bits;
}

#include "vector_transpose.h"
#include "vector_varints.h"

#ifdef __clang__
#pragma clang attribute pop
#endif

const Kernels ssse3_kernels = {
    "ssse3", count_varints, decode_varints, move_tile, stream_bytes, end_streaming,
};
#endif
