/* The protobuf wire format, read as strictly as protobuf's C++ parser reads it. */
#ifndef TFCOMPAT_WIRE_H
#define TFCOMPAT_WIRE_H

#include "base.h"

typedef struct {
    const uint8_t *pos, *end;
} Reader;

typedef enum { VARINT, FIXED64, LEN, START_GROUP, END_GROUP, FIXED32 } WireType;
typedef enum { WIRE_OK, WIRE_MALFORMED, WIRE_TOO_DEEP, WIRE_NO_MEMORY } WireStatus;

typedef struct {
    uint32_t number;
    WireType type;
    uint64_t value; /* Of a VARINT. */
    Reader payload; /* The bytes after the tag and any length; empty for a group's tags. */
} Field;

/* What a length-delimited field holds. Anything goes in OPAQUE_BYTES, the default. */
typedef enum { OPAQUE_BYTES, UTF8_TEXT, MESSAGE, PACKED_VARINT, PACKED_32, PACKED_64 } Content;

/* A message's fields, indexed by number. */
typedef struct Schema {
    struct {
        Content content;
        const struct Schema *message;
    } fields[20];
} Schema;

enum { MAX_VARINT_BYTES = 10, MAX_VARINT32_BYTES = 5 };

static inline size_t remaining(Reader in) { return (size_t)(in.end - in.pos); }

/* Reads the low 64 bits of a varint. Fails if the input ends first or it is too long. */
SPECIALIZED bool read_varint(Reader *in, int most_bytes, uint64_t *value) {
    if (in->pos < in->end && *in->pos < 0x80) {
        *value = *in->pos++;
        return true;
    }
    *value = 0;
    for (int shift = 0; shift < 7 * most_bytes && in->pos < in->end; shift += 7) {
        uint8_t byte = *in->pos++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return true;
    }
    return false;
}

/* Reads a tag and its payload. Each of a group's two tags counts as a field. */
SPECIALIZED bool read_field(Reader *in, Field *field) {
    uint64_t tag, size = 0;
    if (!read_varint(in, MAX_VARINT32_BYTES, &tag)) return false;
    field->number = (uint32_t)tag >> 3;
    field->type = (WireType)(tag & 7);
    field->value = 0;
    field->payload.pos = in->pos;
    if (field->type == LEN) {
        if (!read_varint(in, MAX_VARINT32_BYTES, &size)) return false;
        field->payload.pos = in->pos;
    } else if (field->type == VARINT) {
        if (!read_varint(in, MAX_VARINT_BYTES, &field->value)) return false;
    } else if (field->type == FIXED32 || field->type == FIXED64) {
        size = field->type == FIXED32 ? 4 : 8;
    } else if (field->type != START_GROUP && field->type != END_GROUP) {
        return false;
    }
    if (field->number == 0 || size > remaining(*in)) return false;
    field->payload.end = in->pos += size;
    return true;
}

/* Takes the next field if it is a LEN field with the one-byte tag `tag` and under 128 bytes, as
   nearly all are. If not, `in` stays where it was. */
SPECIALIZED bool take_short(Reader *in, uint8_t tag, Reader *payload) {
    if (remaining(*in) < 2 || in->pos[0] != tag) return false;
    size_t size = in->pos[1];
    if (size >= 0x80 || size > remaining(*in) - 2) return false;
    *payload = (Reader){in->pos + 2, in->pos + 2 + size};
    in->pos = payload->end;
    return true;
}

/* Below, `depth` is how many more levels of messages and groups may be opened. */

/* Moves past the rest of a group, whose opening tag has been read. */
WireStatus skip_group(Reader *in, uint32_t number, size_t depth);

/* Reads a message's next field. A group is skipped whole, and reported as a START_GROUP. */
SPECIALIZED WireStatus next_field(Reader *in, Field *field, size_t depth) {
    if (!read_field(in, field) || field->type == END_GROUP) return WIRE_MALFORMED;
    if (field->type != START_GROUP) return WIRE_OK;
    Reader rest = *in; /* A copy, which lets `in` stay in registers. */
    WireStatus status = skip_group(&rest, field->number, depth);
    *in = rest;
    return status;
}

/* Checks the payload of a LEN field of a `schema` message, to any depth. */
WireStatus check_field(const Schema *schema, uint32_t number, Reader payload, size_t depth);

bool is_utf8(Reader text);

static inline size_t varint_size(uint64_t value) {
    size_t size = 1;
    for (; value > 0x7f; value >>= 7) size++;
    return size;
}

/* The writers return the position after what they wrote. */
static inline uint8_t *write_varint(uint8_t *out, uint64_t value) {
    for (; value > 0x7f; value >>= 7) *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

/* Writes a VARINT field, or the tag and length of a LEN field. */
static inline uint8_t *write_field(uint8_t *out, uint32_t number, WireType type, uint64_t value) {
    return write_varint(write_varint(out, number << 3 | type), value);
}

#endif
