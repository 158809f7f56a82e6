#include "record.h"
#include "crc32c.h"

static uint32_t checksum(const uint8_t *data, size_t size) {
    uint32_t crc = crc32c(0, data, size);
    return (crc >> 15 | crc << 17) + 0xa282ead8;
}

bool record_is_sound(const uint8_t *data, size_t size, const uint8_t *stored) {
    uint32_t expected = checksum(data, size);
    return memcmp(stored, &expected, sizeof expected) == 0;
}

static bool is_sound(const uint8_t *data, size_t size) {
    return record_is_sound(data, size, data + size);
}

size_t record_count_sound(Reader in, size_t most_bytes) {
    size_t count = 0;
    for (Reader data; record_next(&in, &data) && remaining(data) <= most_bytes; count++)
        if (!is_sound(data.pos - RECORD_HEADER_BYTES, 8) || !is_sound(data.pos, remaining(data)))
            break;
    return count;
}

static inline uint8_t *write_checked(uint8_t *out, const uint8_t *data, size_t size) {
    uint32_t sum = checksum(data, size);
    memcpy(out, data, size);
    memcpy(out + size, &sum, sizeof sum);
    return out + size + sizeof sum;
}

uint8_t *record_write(uint8_t *out, Reader data) {
    uint64_t length = remaining(data);
    out = write_checked(out, (const uint8_t *)&length, sizeof length);
    return write_checked(out, data.pos, remaining(data));
}
