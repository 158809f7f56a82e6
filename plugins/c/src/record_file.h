/* Reads long records from a file straight into their own memory, on several threads. */
#ifndef TFCOMPAT_RECORD_FILE_H
#define TFCOMPAT_RECORD_FILE_H

#include "base.h"

enum { MOST_SLOTS = 256 };

typedef struct {
    uint64_t offset; /* Of the data, in the file. */
    size_t length;
    uint8_t *data; /* The caller's room for `length` bytes. */
    bool is_sound;
} Slot;

/* Reads headers from `offset` on, and gives each record a slot, until they take `wanted` bytes.
   Stops before one that is damaged, over `most_bytes` or not all there. Returns their number. */
size_t record_file_survey(int file, uint64_t offset, size_t wanted, size_t most_bytes, Slot *slots);

/* Reads the slots' data. Returns the number of those before the first that is not sound. */
size_t record_file_fill(int file, Slot *slots, size_t count);

#endif
