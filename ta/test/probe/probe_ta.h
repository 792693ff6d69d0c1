/*
 * A TA for tests only: it exposes common/ and fails on request. It is never shipped.
 *
 * Each command takes an input and an output memory reference. The input is a row of bytes32 fields.
 */
#pragma once

/* clang-format off */
#define PROBE_TA_UUID \
  {0x70726f70, 0x6f6c, 0x4973, {0x80, 0x01, 0x70, 0x72, 0x6f, 0x62, 0x65, 0x31}}
/* clang-format on */

enum probe_command {
  PROBE_ECHO = 1,          /* bytes -> the same */
  PROBE_HKDF = 2,          /* secret, salt, info, size as u32 -> output */
  PROBE_SEAL = 3,          /* key, nonce, associated data, plaintext -> sealed */
  PROBE_OPEN = 4,          /* key, nonce, associated data, sealed -> plaintext */
  PROBE_HPKE_OPEN = 5,     /* private key, enc, info, aad, ciphertext -> plaintext */
  PROBE_VERIFY = 6,        /* public key, signature, message -> nothing */
  PROBE_DEVICE_SECRET = 7, /* label -> secret */
  PROBE_ALLOCATE = 8,      /* size as u32 -> nothing */
  PROBE_OVERSTATE = 9,     /* reports more output than the buffer holds */
  PROBE_KERNELS = 10, /* nothing -> nothing, if the vector kernels agree with the scalar ones */

  /* Each of these kills the TA. */
  PROBE_PANIC = 20,
  PROBE_CRASH = 21,
  PROBE_UNCHECKED_X25519 = 22,
  PROBE_UNCHECKED_ED25519 = 23,
  PROBE_CIPHER_BEFORE_INIT = 24,
  PROBE_MAC_WITHOUT_KEY = 25,
  PROBE_POPULATE_TWICE = 26,

  /* Only a sanitizer notices these. */
  PROBE_READ_PAST_BLOCK = 30,
  PROBE_OVERFLOW_INTEGER = 31,
  PROBE_LEAK = 32,

  /* The simulator kills the TA for these, since some boards fail on them. */
  PROBE_UNANNOUNCED_AAD = 33,
  PROBE_AAD_IN_PIECES = 34,
  PROBE_UNANNOUNCED_PAYLOAD = 35,
  PROBE_KEY_WHILE_RUNNING = 36,

  PROBE_NEVER_RETURN = 40,
};
