/* The framing of TFRecords: a 64-bit length, its checksum, the data, and its checksum. */
#ifndef TFCOMPAT_RECORD_H
#define TFCOMPAT_RECORD_H

#include "wire.h"

enum { RECORD_HEADER_BYTES = 12, RECORD_FRAME_BYTES = 16 };

/* Takes up to `room` records from the start of `in`, while they are whole, sound and at most
   `most_bytes` long. Points `found` at their data, and returns their number. */
size_t records_take(Reader *in, size_t most_bytes, Reader *found, size_t room);

/* Whether the four bytes at `stored` are the checksum of a record's length, or of its data. */
bool record_is_sound(const uint8_t *data, size_t size, const uint8_t *stored);

/* Writes records, and returns the position after them. */
uint8_t *records_write(uint8_t *out, const Reader *records, size_t count);

#endif
