#include "record.h"
#include "crc32c.h"

enum { GROUP = 32 }; /* So many records are summed together, and are then still in the cache. */

static uint32_t masked(uint32_t crc) { return (crc >> 15 | crc << 17) + 0xa282ead8; }

bool record_is_sound(const uint8_t *data, size_t size, const uint8_t *stored) {
    return load32(stored) == masked(crc32c(0, data, size));
}

/* Takes the next record's data, if all of its frame is there. No checksum is looked at. */
static bool next_record(Reader *in, size_t most_bytes, Reader *data) {
    if (remaining(*in) < RECORD_FRAME_BYTES) return false;
    uint64_t length = load64(in->pos);
    if (length > min_size(most_bytes, remaining(*in) - RECORD_FRAME_BYTES)) return false;
    data->pos = in->pos + RECORD_HEADER_BYTES;
    data->end = data->pos + length;
    in->pos += RECORD_FRAME_BYTES + length;
    return true;
}

/* Counts the strings before the first that its own checksum does not follow. */
static size_t count_sound(const Reader *strings, size_t count) {
    uint32_t sums[GROUP];
    crc32c_each(strings, count, sums);
    size_t sound = 0;
    while (sound < count && load32(strings[sound].end) == masked(sums[sound])) sound++;
    return sound;
}

size_t records_take(Reader *in, size_t most_bytes, Reader *found, size_t room) {
    size_t total = 0;
    for (size_t sound = GROUP; sound == GROUP; total += sound) {
        Reader rest = *in, *group = found + total, lengths[GROUP];
        size_t count = 0, wanted = min_size(GROUP, room - total);
        for (; count < wanted && next_record(&rest, most_bytes, &group[count]); count++) {
            const uint8_t *header = group[count].pos - RECORD_HEADER_BYTES;
            lengths[count] = (Reader){header, header + 8};
        }
        sound = count ? count_sound(group, count_sound(lengths, count)) : 0;
        if (sound) in->pos = group[sound - 1].end + sizeof(uint32_t);
    }
    return total;
}

/* Writes after each string its checksum. */
static void append_sums(const Reader *strings, size_t count) {
    uint32_t sums[GROUP];
    crc32c_each(strings, count, sums);
    for (size_t i = 0; i < count; i++)
        memcpy((uint8_t *)strings[i].end, &(uint32_t){masked(sums[i])}, sizeof *sums);
}

uint8_t *records_write(uint8_t *out, const Reader *records, size_t count) {
    for (size_t done = 0; done < count; done += GROUP) {
        Reader lengths[GROUP], copies[GROUP];
        size_t size = min_size(GROUP, count - done);
        for (size_t i = 0; i < size; i++) {
            uint64_t length = remaining(records[done + i]);
            uint8_t *data = out + RECORD_HEADER_BYTES;
            memcpy(out, &length, sizeof length);
            memcpy(data, records[done + i].pos, (size_t)length);
            lengths[i] = (Reader){out, out + sizeof length};
            copies[i] = (Reader){data, data + length};
            out += RECORD_FRAME_BYTES + length;
        }
        append_sums(lengths, size);
        append_sums(copies, size);
    }
    return out;
}
