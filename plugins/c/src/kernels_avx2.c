/* The kernels for x86-64 with AVX2. */
#include "kernels.h"

#ifdef ARCH_X86_64
#include <immintrin.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,bmi,popcnt"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC target("avx2,bmi,popcnt")
#endif

typedef __m256i Vector;
#define LANES 2
#define NARROWER ssse3_kernels

SPECIALIZED Vector load(const uint8_t *from) { return _mm256_loadu_si256((const Vector *)from); }
SPECIALIZED void store(uint8_t *to, Vector v) { _mm256_storeu_si256((Vector *)to, v); }
#define shuffle _mm256_shuffle_epi8
#define either _mm256_or_si256
#define stream(to, v) _mm256_stream_si256((Vector *)(to), v)
static void end_streaming(void) { _mm_sfence(); }

SPECIALIZED Vector load_lanes(const uint8_t *first, const uint8_t *last) {
    Vector v = _mm256_castsi128_si256(_mm_loadu_si128((const __m128i *)first));
    return _mm256_inserti128_si256(v, _mm_loadu_si128((const __m128i *)last), 1);
}

SPECIALIZED void store_lanes(uint8_t *first, uint8_t *last, Vector v) {
    _mm_storeu_si128((__m128i *)first, _mm256_castsi256_si128(v));
    _mm_storeu_si128((__m128i *)last, _mm256_extracti128_si256(v, 1));
}

SPECIALIZED Vector zip_low(Vector a, Vector b, size_t size) {
    return size == 1   ? _mm256_unpacklo_epi8(a, b)
           : size == 2 ? _mm256_unpacklo_epi16(a, b)
           : size == 4 ? _mm256_unpacklo_epi32(a, b)
                       : _mm256_unpacklo_epi64(a, b);
}

SPECIALIZED Vector zip_high(Vector a, Vector b, size_t size) {
    return size == 1   ? _mm256_unpackhi_epi8(a, b)
           : size == 2 ? _mm256_unpackhi_epi16(a, b)
           : size == 4 ? _mm256_unpackhi_epi32(a, b)
                       : _mm256_unpackhi_epi64(a, b);
}

SPECIALIZED uint64_t high_bits(const uint8_t *bytes) {
    uint64_t low = (uint32_t)_mm256_movemask_epi8(load(bytes));
    return low | (uint64_t)(uint32_t)_mm256_movemask_epi8(load(bytes + 32)) << 32;
}

#include "vector_transpose.h"
#include "vector_varints.h"

#ifdef __clang__
#pragma clang attribute pop
#endif

const Kernels avx2_kernels = {
    "avx2", count_varints, decode_varints, move_tile, stream_bytes, end_streaming,
};
#endif
