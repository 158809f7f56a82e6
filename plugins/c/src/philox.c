#include "philox.h"

enum { ROUNDS = 10 };

void philox(uint64_t low, uint64_t high, uint64_t key, size_t count, uint32_t *out) {
    for (size_t i = 0; i < count; i++, out += 4) {
        uint32_t a = (uint32_t)low, b = (uint32_t)(low >> 32);
        uint32_t c = (uint32_t)high, d = (uint32_t)(high >> 32);
        uint32_t key0 = (uint32_t)key, key1 = (uint32_t)(key >> 32);
        UNROLL
        for (int round = 0; round < ROUNDS; round++) {
            uint64_t first = (uint64_t)a * 0xD2511F53, second = (uint64_t)c * 0xCD9E8D57;
            a = (uint32_t)(second >> 32) ^ b ^ key0, b = (uint32_t)second;
            c = (uint32_t)(first >> 32) ^ d ^ key1, d = (uint32_t)first;
            key0 += 0x9E3779B9, key1 += 0xBB67AE85;
        }
        out[0] = a, out[1] = b, out[2] = c, out[3] = d;
        high += ++low == 0;
    }
}
