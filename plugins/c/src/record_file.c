#define _FILE_OFFSET_BITS 64
#include "record_file.h"

#ifdef _WIN32 /* It has no pread, so the core reads files itself. */

size_t record_file_survey(int file, uint64_t offset, size_t wanted, size_t most_bytes,
                          Slot *slots) {
    return 0;
}

size_t record_file_fill(int file, Slot *slots, size_t count) { return 0; }

#else

#include <sys/stat.h>
#include <unistd.h>

#include "record.h"
#include "threads.h"

static bool read_at(int file, uint8_t *out, size_t size, uint64_t offset) {
    for (ssize_t got; size; out += got, offset += (size_t)got, size -= (size_t)got)
        if ((got = pread(file, out, min_size(size, 1 << 30), (off_t)offset)) <= 0) return false;
    return true;
}

size_t record_file_survey(int file, uint64_t offset, size_t wanted, size_t most_bytes,
                          Slot *slots) {
    struct stat status;
    if (fstat(file, &status) < 0) return 0;
    uint64_t start = offset, end = (uint64_t)status.st_size;
    size_t count = 0;
    while (count < MOST_SLOTS && offset - start < wanted && offset + RECORD_FRAME_BYTES <= end) {
        uint8_t header[RECORD_HEADER_BYTES];
        if (!read_at(file, header, sizeof header, offset)) break;
        uint64_t length = load64(header);
        if (!record_is_sound(header, 8, header + 8) || length > most_bytes ||
            length > end - offset - RECORD_FRAME_BYTES)
            break;
        slots[count++] = (Slot){.offset = offset + sizeof header, .length = (size_t)length};
        offset += RECORD_FRAME_BYTES + length;
    }
    return count;
}

typedef struct {
    int file;
    Slot *slots;
} Filling;

static void fill_range(const void *context, size_t begin, size_t end) {
    const Filling *job = context;
    for (Slot *slot = job->slots + begin; slot < job->slots + end; slot++) {
        uint8_t footer[4];
        slot->is_sound = read_at(job->file, slot->data, slot->length, slot->offset) &&
                         read_at(job->file, footer, sizeof footer, slot->offset + slot->length) &&
                         record_is_sound(slot->data, slot->length, footer);
    }
}

size_t record_file_fill(int file, Slot *slots, size_t count) {
    size_t bytes = 0, sound = 0;
    for (size_t i = 0; i < count; i++) bytes += slots[i].length;
    parallel_for(fill_range, &(Filling){file, slots}, count, bytes);
    while (sound < count && slots[sound].is_sound) sound++;
    return sound;
}

#endif
