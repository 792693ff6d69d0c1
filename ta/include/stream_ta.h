/*
 * The stream TA's contract. docs/reference/stream-formats.md defines the objects and operations
 * that it names.
 *
 * The TA runs one worker of one signed query over sealed batches. Its caller schedules the work and
 * is trusted for nothing: it holds only random references, and can run only the manifest's steps.
 *
 * Open session   [in]  memref 0  the authorization server's root public key
 */
#pragma once

#include "stream_steps.h"

/* clang-format off */
#define STREAM_TA_UUID \
  {0x70726f70, 0x6f6c, 0x4973, {0x80, 0x01, 0x73, 0x74, 0x72, 0x65, 0x61, 0x6d}}
/* clang-format on */

/*
 * Runs a batch of operations, in order.
 *
 * [in]  memref 0  version u8, count u16, then for each operation: code u8, body bytes32
 * [out] memref 1  count u16, then for each operation: status u8, body bytes32; free arena bytes u32
 *
 * After any of these results, no operation has run:
 *
 * TEE_ERROR_NOT_SUPPORTED   another command
 * TEE_ERROR_BAD_PARAMETERS  other parameter types
 * TEE_ERROR_EXCESS_DATA     the request is larger than STREAM_MAX_CALL_SIZE
 * TEE_ERROR_BAD_FORMAT      the request is not framed as above
 * TEE_ERROR_SHORT_BUFFER    the response cannot hold a status for each operation
 */
#define STREAM_COMMAND_CALL 1

/*
 * Describes this TA, with the public key of one of its identities. The relay calls this.
 *
 * [in]  memref 0  a wrapped identity
 * [out] memref 1  role u8, kind u8, version u32, public key
 *
 * TEE_ERROR_MAC_INVALID  this TA did not wrap it, on this device and under this root
 */
#define STREAM_COMMAND_DESCRIBE 16
#define WRAPPED_IDENTITY_SIZE 100

#define STREAM_CALL_VERSION 1
#define STREAM_MAX_OPERATIONS 256
#define STREAM_MAX_CALL_SIZE 0x200000
#define STREAM_MAX_BODY_SIZE 356352
/* The room that STREAM_OP_OUTPUT needs in the response. */
#define STREAM_MAX_OUTPUT_SIZE 271360

#define STREAM_MIN_ARENA 0x10000
#define STREAM_MAX_ARENA 0x40000000
/* The largest arena that fits the TA's heap as it is built by default. */
#define STREAM_DEFAULT_ARENA 0x600000
/* What an instance needs of its heap besides the arena. With more, QEMU would lose a relay. */
#define STREAM_HEAP_OVERHEAD 0x200000

#define STREAM_MAX_WORKERS 16
#define STREAM_MAX_SOURCES 4096
#define STREAM_MAX_STREAMS 8
#define STREAM_MAX_NODES 64
#define STREAM_MAX_FOLDS 16
#define STREAM_MAX_WIDTH 64
#define STREAM_MAX_STACK 16
#define STREAM_MAX_WINDOWS_PER_EVENT 64
#define STREAM_MAX_OPEN_WINDOWS 1024
#define STREAM_MAX_REFERENCES 512
#define STREAM_MAX_KEYS 4
/* The host learns nothing of the values in a segment of up to this many events. */
#define STREAM_MAX_VEILED_EVENTS 64
/* PROCEED lets a call go on while at most one part in this many of the arena is used. */
#define STREAM_PROCEED_SHARE 16

/* Above every event time and window number. As a watermark, it ends a source. */
#define STREAM_END 0x1000000000000ULL
/* An event that is further ahead of its batch than this many milliseconds is from the future. */
#define STREAM_MAX_LEAD 120000

enum stream_operation {
  STREAM_OP_IDENTITY = 1,
  STREAM_OP_START = 2,
  STREAM_OP_HELLO = 3,
  STREAM_OP_MEMBERSHIP = 4,
  STREAM_OP_INGEST = 5,
  STREAM_OP_SEGMENT = 6,
  STREAM_OP_RUN = 7,
  STREAM_OP_CLOSE = 8,
  STREAM_OP_RESULT = 9,
  STREAM_OP_OUTPUT = 10,
  STREAM_OP_IMPORT = 11,
  STREAM_OP_ABANDON = 12,
  STREAM_OP_CHECKPOINT = 13,
  STREAM_OP_USAGE = 14,
  STREAM_OP_SAVE = 15,
  STREAM_OP_LOAD = 16,
  STREAM_OP_GIVE_UP = 17,
  STREAM_OP_PROCEED = 18,
};

/* An operation that does not end in STREAM_OK has an empty answer. */
enum stream_status {
  STREAM_OK = 0,
  STREAM_MALFORMED = 1,
  STREAM_OUT_OF_ORDER = 2,
  STREAM_BAD_SIGNATURE = 3,
  STREAM_WRONG_QUERY = 4,
  STREAM_UNKNOWN_KEY = 5,
  STREAM_NOT_AUTHENTIC = 6,
  STREAM_NOT_A_SOURCE = 7,
  STREAM_REPEATED = 8,
  STREAM_NOT_A_BATCH = 9,
  STREAM_UNKNOWN_REFERENCE = 10,
  STREAM_NOT_IN_MANIFEST = 11,
  STREAM_TOO_EARLY = 12,
  STREAM_UNFINISHED = 13,
  STREAM_NOT_LIVE = 14,
  STREAM_SKIPPED = 15,
  STREAM_NO_MEMORY = 16,
  STREAM_LOG_FULL = 17,
  STREAM_NO_SPACE = 18,
  STREAM_INTERNAL = 19,
};

enum window_status {
  WINDOW_COMPLETE = 0,
  WINDOW_INCOMPLETE = 1,
  WINDOW_OVERFLOW = 2,
  WINDOW_DIVISION_BY_ZERO = 3,
  WINDOW_TOO_LARGE = 4,
};

enum hint_kind { HINT_NONE = 0, HINT_AFTER = 1, HINT_PARALLEL = 2 };

enum column_type {
  TYPE_INT = 1,
  TYPE_BIGINT = 2,
  TYPE_DECIMAL = 3,
  TYPE_TIMESTAMP = 4,
  TYPE_VARCHAR = 5,
  TYPE_SOURCE = 6,
  TYPE_DECIMAL_WITH_DIGITS = 7, /* In a manifest. Their number follows the scale. */
  TYPE_DOUBLE = 8,
  TYPE_BOOLEAN = 9,
  /* As with TYPE_SOURCE, no payload has these: the TA fills them in. */
  TYPE_TOPIC = 10,
  TYPE_SENT_AT = 11,
  TYPE_ORDINAL = 12,
};

/* Added to a column's type. */
#define COLUMN_HAS_PATH 0x40U
#define COLUMN_NULLABLE 0x80U

enum record_kind {
  RECORD_START = 0,
  RECORD_MEMBERSHIP = 1,
  RECORD_INGRESS = 2,
  RECORD_GAP = 3,
  RECORD_SEGMENT = 4,
  RECORD_FAIL = 5,
  RECORD_CLOSE = 6,
  RECORD_EGRESS = 7,
  RECORD_IMPORT = 8,
  RECORD_CHECKPOINT = 9,
  RECORD_SOURCE = 10,
  RECORD_WINDOW = 11,
  RECORD_REJECT = 12,
  RECORD_SMALL_SEGMENT = 13,
  RECORD_RUN = 64, /* Plus the step's node. */
};
