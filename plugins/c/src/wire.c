/* Checks the parts of a message that nobody reads, since damage there fails a parse too. */
#include "wire.h"

#include <stdlib.h>

#include "kernels.h"

bool is_utf8(Reader text) {
    static const uint32_t least_code[] = {0, 0x80, 0x800, 0x10000};
    while (text.pos < text.end) {
        uint32_t code = *text.pos++;
        if (code < 0x80) continue;
        size_t more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : 1;
        if (code < 0xc0 || code >= 0xf8 || more > remaining(text)) return false;
        code &= 0x3fu >> more;
        for (size_t i = 0; i < more; i++) {
            if ((*text.pos & 0xc0) != 0x80) return false;
            code = code << 6 | (*text.pos++ & 0x3f);
        }
        if (code < least_code[more] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
            return false;
    }
    return true;
}

static Content content_of(const Schema *schema, uint32_t number) {
    bool known = schema && number < COUNT_OF(schema->fields);
    return known ? schema->fields[number].content : OPAQUE_BYTES;
}

static bool is_valid_leaf(Content content, Reader payload) {
    size_t count;
    switch (content) {
    case UTF8_TEXT: return is_utf8(payload);
    case PACKED_VARINT: return kernels()->count_varints(payload, &count);
    case PACKED_32: return remaining(payload) % 4 == 0;
    case PACKED_64: return remaining(payload) % 8 == 0;
    default: return true;
    }
}

/* An open message, or (with no schema) an open group. */
typedef struct {
    const Schema *schema;
    const uint8_t *end;
    uint32_t group;
} Frame;

/* The depth limit can be raised, so nesting must not use up the C stack. */
typedef struct {
    Frame *frames;
    size_t size, capacity, limit;
    Frame first[8];
} Stack;

static WireStatus push(Stack *stack, Frame frame) {
    if (stack->size == stack->limit) return WIRE_TOO_DEEP;
    if (stack->size == stack->capacity) {
        Frame *frames = calloc(2 * stack->capacity, sizeof(Frame));
        if (!frames) return WIRE_NO_MEMORY;
        memcpy(frames, stack->frames, stack->size * sizeof(Frame));
        if (stack->frames != stack->first) free(stack->frames);
        stack->frames = frames;
        stack->capacity *= 2;
    }
    stack->frames[stack->size++] = frame;
    return WIRE_OK;
}

/* Takes one field of the innermost frame, or closes that frame. */
static WireStatus check_next(Reader *in, Stack *stack) {
    Frame top = stack->frames[stack->size - 1];
    in->end = top.end;
    if (top.schema && in->pos == in->end) {
        stack->size--;
        return WIRE_OK;
    }
    Field field;
    if (!read_field(in, &field)) return WIRE_MALFORMED;
    if (field.type == START_GROUP) return push(stack, (Frame){NULL, top.end, field.number});
    if (field.type == END_GROUP) {
        stack->size--;
        return field.number == top.group ? WIRE_OK : WIRE_MALFORMED;
    }
    Content content = field.type == LEN ? content_of(top.schema, field.number) : OPAQUE_BYTES;
    if (content != MESSAGE) return is_valid_leaf(content, field.payload) ? WIRE_OK : WIRE_MALFORMED;
    in->pos = field.payload.pos;
    return push(stack, (Frame){top.schema->fields[field.number].message, field.payload.end, 0});
}

static WireStatus check_frame(Reader *in, Frame frame, size_t depth) {
    Stack stack;
    stack.frames = stack.first;
    stack.size = 0;
    stack.capacity = COUNT_OF(stack.first);
    stack.limit = depth;
    WireStatus status = push(&stack, frame);
    while (status == WIRE_OK && stack.size) status = check_next(in, &stack);
    if (stack.frames != stack.first) free(stack.frames);
    return status;
}

WireStatus skip_group(Reader *in, uint32_t number, size_t depth) {
    return check_frame(in, (Frame){NULL, in->end, number}, depth);
}

WireStatus check_field(const Schema *schema, uint32_t number, Reader payload, size_t depth) {
    Content content = content_of(schema, number);
    if (content != MESSAGE) return is_valid_leaf(content, payload) ? WIRE_OK : WIRE_MALFORMED;
    return check_frame(&payload, (Frame){schema->fields[number].message, payload.end, 0}, depth);
}
