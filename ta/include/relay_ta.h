/*
 * The relay TA's contract. docs/reference/formats.md defines the objects that it names.
 *
 * The relay re-encrypts sealed messages between publishers, the broker's storage and subscribers.
 * It trusts its caller for nothing. Each session is an instance of its own, with its own clock and
 * its own loaded keys; instances that share a device and a root key share an identity.
 *
 * Open session   [in]  memref 0  the authorization server's root public key, and then perhaps a
 * u16: how many keys to cache, from 1 to RELAY_MAX_KEYS
 */
#pragma once

/* clang-format off */
#define RELAY_TA_UUID \
  {0x70726f70, 0x6f6c, 0x4973, {0x80, 0x01, 0x72, 0x65, 0x6c, 0x61, 0x79, 0x31}}
/* clang-format on */

/*
 * Runs a batch of operations, in order.
 *
 * [in]  memref 0  version u8, count u16, then for each operation: code u8, body bytes32
 * [out] memref 1  count u16, then for each operation: status u8, body bytes32
 *
 * After any of these results, no operation has run:
 *
 * TEE_ERROR_NOT_SUPPORTED   another command
 * TEE_ERROR_BAD_PARAMETERS  other parameter types
 * TEE_ERROR_EXCESS_DATA     the request is larger than RELAY_MAX_BATCH_SIZE
 * TEE_ERROR_BAD_FORMAT      the request is not framed as above
 * TEE_ERROR_SHORT_BUFFER    the response cannot hold a status for each operation
 */
#define RELAY_COMMAND_BATCH 1

#define RELAY_BATCH_VERSION 1
#define RELAY_MAX_OPERATIONS 256
#define RELAY_MAX_BATCH_SIZE 0x100000

/* An instance drops its least recently used keys to stay within both limits. */
#define RELAY_MAX_KEYS 4096
#define RELAY_MAX_KEY_BYTES 0x100000

/* The storage secret changes at each multiple of a week. */
#define RELAY_EPOCH_MS 604800000U

/* How far a message may be dated ahead of the relay's time, or before its grant. */
#define RELAY_MAX_CLOCK_LEAD_MS 60000

enum relay_operation {
  RELAY_OP_IDENTITY = 1,   /* nothing -> the relay's public key */
  RELAY_OP_TIME_NONCE = 2, /* nothing -> a nonce, which replaces any unanswered one */
  RELAY_OP_TIME_SET = 3,   /* time answer -> nothing */
  RELAY_OP_HELLO = 4,      /* hello -> key id */
  RELAY_OP_IN = 5,         /* topic bytes16, up envelope -> stored envelope */
  RELAY_OP_OUT = 6,        /* key id, topic bytes16, stored envelope -> down envelope */
  RELAY_OP_FORGET = 7,     /* key id -> nothing */
  RELAY_OP_SAVE = 8,       /* slot u16, hello -> nothing */
  RELAY_OP_LOAD = 9,       /* slot u16, key id -> nothing */
  RELAY_OP_ENDORSE = 10,   /* challenge, perhaps a wrapped stream identity -> endorsement */
};

/* An operation that does not end in RELAY_OK has an empty answer. */
enum relay_status {
  RELAY_OK = 0,
  RELAY_MALFORMED = 1,
  RELAY_NO_TIME = 2,
  RELAY_BAD_SIGNATURE = 3,
  RELAY_STALE_NONCE = 4,
  RELAY_WRONG_RELAY = 5,
  RELAY_GRANT_EXPIRED = 6,
  RELAY_UNKNOWN_KEY = 7,
  RELAY_NOT_AUTHENTIC = 8,
  RELAY_NOT_AUTHORIZED = 9,
  RELAY_BEFORE_RIGHT = 10,
  RELAY_MESSAGE_EXPIRED = 11,
  RELAY_FROM_FUTURE = 12,
  RELAY_NO_SPACE = 13,
  RELAY_INTERNAL = 14,
  RELAY_BACKDATED = 15,
};
