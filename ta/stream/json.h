/*
 * JSON (RFC 8259) in UTF-8, read in place. Nothing here recurses or allocates. A document is
 * checked once, and the other functions take only values that come from a checked one.
 */
#pragma once

#include "bytes.h"

#define JSON_MAX_DEPTH 64

enum json_kind { JSON_OBJECT, JSON_ARRAY, JSON_STRING, JSON_NUMBER, JSON_BOOLEAN, JSON_NULL };

/* Gives the document's value, without the space or a byte order mark around it. */
MUST_CHECK bool json_parse(struct bytes document, struct bytes *value);

enum json_kind json_kind_of(struct bytes value);

/*
 * Steps through an object or an array, from `*at` being 0. False at its end. `name` gets a member's
 * name as a JSON string, and is left alone in an array.
 */
MUST_CHECK bool json_next(struct bytes container, size_t *at, struct bytes *name,
                          struct bytes *value);

/* Undoes a string's escapes. False if it does not fit, or has U+0000 or half a surrogate pair. */
MUST_CHECK bool json_text(struct bytes string, uint8_t *buffer, size_t capacity,
                          struct bytes *text);
