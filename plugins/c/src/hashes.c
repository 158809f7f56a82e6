#include "hashes.h"

static const uint64_t K0 = 0xc3a5c85c97cb3127, K1 = 0xb492b66fbe98f273, K2 = 0x9ae16a3b2f90404f;

typedef struct {
    uint64_t a, b;
} Pair;

static uint64_t right(uint64_t word, int by) { return word >> by | word << (64 - by); }
static uint64_t left(uint64_t word, int by) { return right(word, 64 - by); }
static uint64_t fold(uint64_t word) { return word ^ word >> 47; }

/* The fewer than eight bytes that end a string, as a number. */
static uint64_t load_rest(const uint8_t *data, size_t size) {
    uint64_t word = 0;
    for (size_t i = 0; i < size; i++) word |= (uint64_t)data[i] << 8 * i;
    return word;
}

static uint64_t mix(uint64_t u, uint64_t v, uint64_t factor) {
    return fold((v ^ fold((u ^ v) * factor)) * factor) * factor;
}

static Pair absorb(const uint8_t *data, uint64_t a, uint64_t b) {
    uint64_t last = load64(data + 24), first = a + load64(data);
    uint64_t sum = first + load64(data + 8) + load64(data + 16);
    return (Pair){sum + last, right(b + first + last, 21) + right(sum, 44) + first};
}

/* Blocks of 64 bytes. The last ends where the string does, and is mixed more strongly. */
static uint64_t farm_long(const uint8_t *data, size_t size) {
    uint64_t y = 81 * K1 + 113, z = fold(y * K2 + 113) * K2, x = 81 * K2 + load64(data);
    uint64_t factor = K1, weight = 1;
    Pair v = {0, 0}, w = {0, 0};
    for (size_t at = 0; at < size; at += 64) {
        const uint8_t *block = data + min_size(at, size - 64);
        if (size - at <= 64) {
            factor += (z & 0xff) << 1, weight = 9;
            w.a += (size - 1) & 63, v.a += w.a, w.a += v.a;
        }
        uint64_t next = right(x + y + v.a + load64(block + 8), 37) * factor ^ w.b * weight;
        y = right(y + v.b + load64(block + 48), 42) * factor + v.a * weight + load64(block + 40);
        x = right(z + w.a, 33) * factor, z = next;
        v = absorb(block, v.b * factor, z + w.a);
        w = absorb(block + 32, x + w.b, y + load64(block + 16));
    }
    return mix(mix(v.a, w.a, factor) + fold(y) * K0 + z, mix(v.b, w.b, factor) + x, factor);
}

uint64_t farm_hash(const uint8_t *data, size_t size, const uint64_t key[2]) {
    (void)key;
    if (!size) return K2;
    if (size > 64) return farm_long(data, size);
    const uint8_t *end = data + size;
    uint64_t factor = K2 + 2 * (uint64_t)size;
    if (size < 4) {
        uint64_t y = data[0] + ((uint64_t)data[size / 2] << 8), z = size + ((uint64_t)end[-1] << 2);
        return fold(y * K2 ^ z * K0) * K2;
    }
    if (size < 8) return mix(size + ((uint64_t)load32(data) << 3), load32(end - 4), factor);
    if (size <= 16) {
        uint64_t a = load64(data) + K2, b = load64(end - 8);
        return mix(right(b, 37) * factor + a, (right(a, 25) + b) * factor, factor);
    }
    uint64_t a = load64(data) * (size <= 32 ? K1 : K2), b = load64(data + 8);
    uint64_t c = load64(end - 8) * factor;
    uint64_t y = right(a + b, 43) + right(c, 30) + load64(end - 16) * K2;
    uint64_t z = mix(y, a + right(b + K2, 18) + c, factor);
    if (size <= 32) return z;
    uint64_t e = load64(data + 16) * factor, f = load64(data + 24);
    uint64_t g = (y + load64(end - 32)) * factor, h = (z + load64(end - 24)) * factor;
    return mix(right(e + f, 43) + right(g, 30) + h, e + right(f + a, 18) + g, factor);
}

static void sip_rounds(uint64_t v[4], int count) {
    while (count--) {
        v[0] += v[1], v[1] = left(v[1], 13) ^ v[0], v[0] = left(v[0], 32);
        v[2] += v[3], v[3] = left(v[3], 16) ^ v[2];
        v[0] += v[3], v[3] = left(v[3], 21) ^ v[0];
        v[2] += v[1], v[1] = left(v[1], 17) ^ v[2], v[2] = left(v[2], 32);
    }
}

uint64_t sip_hash(const uint8_t *data, size_t size, const uint64_t key[2]) {
    uint64_t v[] = {key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d,
                    key[0] ^ 0x6c7967656e657261, key[1] ^ 0x7465646279746573};
    for (size_t at = 0; at <= size; at += 8) {
        uint64_t word = size - at >= 8 ? load64(data + at)
                                       : load_rest(data + at, size - at) | (uint64_t)size << 56;
        v[3] ^= word;
        sip_rounds(v, 2);
        v[0] ^= word;
    }
    v[2] ^= 0xff;
    sip_rounds(v, 4);
    return v[0] ^ v[1] ^ v[2] ^ v[3];
}

uint64_t murmur_hash(const uint8_t *data, size_t size, const uint64_t key[2]) {
    const uint64_t factor = 0xc6a4a7935bd1e995;
    uint64_t hash = key[0] ^ size * factor;
    for (; size >= 8; data += 8, size -= 8)
        hash = (hash ^ fold(load64(data) * factor) * factor) * factor;
    if (size) hash = (hash ^ load_rest(data, size)) * factor;
    return fold(fold(hash) * factor);
}
