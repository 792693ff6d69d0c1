/* Hellos: a client's secret, sealed to the relay and tied to the client's grant. */
#pragma once

#include "envelope.h"
#include "grant.h"
#include "hpke.h"

/* Well-formed, and not yet verified. */
struct hello {
  struct signed_grant grant;
  struct hpke_message sealed_secret;
  struct signature signature;
};

MUST_CHECK bool hello_parse(struct bytes encoded, struct hello *hello);

/* Gives the grant if the root stands behind it and its holder signed the hello. */
MUST_CHECK TEE_Result hello_verify(const struct hello *hello, struct trust_root *root,
                                   struct grant *verified);

MUST_CHECK TEE_Result hello_key_id(const struct hello *hello, uint8_t key_id[KEY_ID_SIZE]);

/* TEE_ERROR_MAC_INVALID unless the secret was sealed to this relay under this very grant. */
MUST_CHECK TEE_Result hello_open(const struct hello *hello, struct aead *aead,
                                 const struct x25519_key_pair *relay, uint8_t secret[SECRET_SIZE]);

/* Writes a hello for the grant into an empty writer, in private memory. */
MUST_CHECK TEE_Result write_hello(struct writer *writer, struct aead *aead, struct bytes grant,
                                  const uint8_t relay_key[X25519_SIZE],
                                  const struct ed25519_key_pair *holder,
                                  const uint8_t secret[SECRET_SIZE], uint8_t key_id[KEY_ID_SIZE]);
