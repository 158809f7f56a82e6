/* The framing of TFRecords: a 64-bit length, its checksum, the data, and its checksum. */
#ifndef TFCOMPAT_RECORD_H
#define TFCOMPAT_RECORD_H

#include "wire.h"

enum { RECORD_HEADER_BYTES = 12, RECORD_FRAME_BYTES = 16 };

/* Takes the next record's data, if all of its frame is there. No checksum is looked at. */
static inline bool record_next(Reader *in, Reader *data) {
    if (remaining(*in) < RECORD_FRAME_BYTES) return false;
    uint64_t length = load64(in->pos);
    if (length > remaining(*in) - RECORD_FRAME_BYTES) return false;
    data->pos = in->pos + RECORD_HEADER_BYTES;
    data->end = data->pos + length;
    in->pos += RECORD_FRAME_BYTES + length;
    return true;
}

/* Counts the records at the start of `in` that are whole, sound and at most `most_bytes` long. */
size_t record_count_sound(Reader in, size_t most_bytes);

/* Whether the four bytes at `stored` are the checksum of a record's length, or of its data. */
bool record_is_sound(const uint8_t *data, size_t size, const uint8_t *stored);

/* Writes one record, and returns the position after it. */
uint8_t *record_write(uint8_t *out, Reader data);

#endif
