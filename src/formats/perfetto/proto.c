#include "formats/perfetto/proto.h"

enum { LEADING_FIELDS = 16 };

static ProtoField find_among(Bytes message, uint64_t tag, size_t fields)
{
    ProtoField field, found = {.bytes.data = message.data};
    for (Cursor cursor = {message}; fields > 0 && proto_next(&cursor, &field); fields--)
        if (field.tag == tag)
            found = field;
    return found;
}

ProtoField proto_find(Bytes message, uint64_t tag)
{
    return find_among(message, tag, SIZE_MAX);
}

ProtoField proto_find_leading(Bytes message, uint64_t tag)
{
    return find_among(message, tag, LEADING_FIELDS);
}

char *proto_copy_text(Bytes text)
{
    return g_strndup(text.size ? (const char *)text.data : "", MIN(text.size, LONGEST_TEXT));
}

bool proto_next_bytes(ProtoList *list, Bytes *item)
{
    for (ProtoField field; proto_next(&list->message, &field);) {
        if (field.tag == BYTES_TAG(list->field)) {
            *item = field.bytes;
            return true;
        }
    }
    return false;
}

/* A number on its own reads like a packed list of one, once its tag is skipped. */
bool proto_refill(ProtoList *list)
{
    ProtoField field;
    for (size_t start = list->message.at; proto_next(&list->message, &field); start = list->message.at) {
        if (field.tag == BYTES_TAG(list->field) && field.bytes.size > 0) {
            list->packed = (Cursor){field.bytes};
            return true;
        }
        if (field.tag == NUMBER_TAG(list->field)) {
            list->packed = (Cursor){bytes_slice(list->message.bytes, start, list->message.at - start)};
            proto_varint(&list->packed);
            return true;
        }
    }
    return false;
}
