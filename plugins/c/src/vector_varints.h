/* Packed varints, 64 bytes at a time. The including file defines

       uint64_t high_bits(const uint8_t *bytes)    the top bit of each of 64 bytes

   The loops over `out` are written for the compiler to vectorize. */

/* The bits that begin a run of eight set bits. */
static inline uint64_t runs_of_eight(uint64_t bits) {
    bits &= bits >> 1;
    bits &= bits >> 2;
    return bits & bits >> 4;
}

static bool count_varints(Reader in, size_t *count) {
    size_t found = 0;
    /* Blocks overlap, so that any ten bytes in a row lie within one of them. */
    enum { ADVANCE = 64 - MAX_VARINT_BYTES };
    for (; remaining(in) >= 64; in.pos += ADVANCE) {
        uint64_t continues = high_bits(in.pos), runs = runs_of_eight(continues);
        if (runs & runs >> 2) return false;
        found += count_ones(~continues << (64 - ADVANCE));
    }
    int run = 0;
    for (; in.pos < in.end && run < MAX_VARINT_BYTES; in.pos++) {
        run = *in.pos < 0x80 ? 0 : run + 1;
        found += run == 0;
    }
    *count = found;
    return run == 0;
}

/* The value of the varint that starts a word, as far as it lies in that word. */
static inline uint64_t leading_varint(uint64_t word) {
    uint64_t ends = ~word & 0x8080808080808080;
    word &= ends ^ (ends - 1);
    word = (word & 0x007f007f007f007f) | (word >> 1 & 0x3f803f803f803f80);
    word = (word & 0x00003fff00003fff) | (word >> 2 & 0x0fffc0000fffc000);
    return (word & 0x000000000fffffff) | (word >> 4 & 0x00fffffff0000000);
}

/* Decodes the varints that end in the next 64 bytes. Reads up to 10 bytes beyond them. */
static inline size_t decode_block(Reader *in, uint64_t *out) {
    const uint8_t *bytes = in->pos;
    uint64_t continues = high_bits(bytes), ends = ~continues;
    size_t count = 0, start = 0;
    if (!continues) {
        for (; count < 64; count++) out[count] = bytes[count];
        start = 64;
    } else if (!runs_of_eight(continues)) {
        for (; ends; ends &= ends - 1) {
            out[count++] = load64(bytes + start);
            start = trailing_zeros(ends) + 1;
        }
        /* Whole vectors, even past `count`, spare the loop a remainder. */
        for (size_t i = 0; i < count; i += 8)
            for (size_t j = 0; j < 8; j++) (out + i)[j] = leading_varint((out + i)[j]);
    } else {
        for (; ends; ends &= ends - 1) {
            size_t last = trailing_zeros(ends);
            uint64_t ninth = bytes[start + 8], tenth = bytes[start + 9];
            uint64_t top = (ninth & (tenth << 7 | 0x7f)) << 56;
            uint64_t if_long = 0 - (uint64_t)(last - start >= 8);
            out[count++] = leading_varint(load64(bytes + start)) | (top & if_long);
            start = last + 1;
        }
    }
    in->pos += start;
    return count;
}

static size_t decode_varints(Reader *from, uint64_t *out, size_t most) {
    Reader in = *from;
    size_t count = 0;
    while (remaining(in) >= 64 + MAX_VARINT_BYTES && most - count >= 64)
        count += decode_block(&in, out + count);
    while (in.pos < in.end && count < most) read_varint(&in, MAX_VARINT_BYTES, &out[count++]);
    *from = in;
    return count;
}
