#include "hpke.h"

#include "hkdf.h"
#include "writer.h"

#define VERSION_LABEL TEXT_BYTES("HPKE-v1")
#define KEM_SUITE TEXT_BYTES("KEM\x00\x20")
#define HPKE_SUITE TEXT_BYTES("HPKE\x00\x20\x00\x01\x00\x01")
#define MODE_BASE 0

/* Every intermediate secret, so that one wipe covers every way out. */
struct secrets {
  struct x25519_key_pair ephemeral;
  uint8_t dh[X25519_SIZE];
  uint8_t eae_prk[SHA256_SIZE];
  uint8_t shared_secret[SHA256_SIZE];
  uint8_t secret[SHA256_SIZE];
  uint8_t key[AEAD_KEY_SIZE];
  struct aead_context context;
};

/* Section 4. */
static TEE_Result labeled_extract(struct bytes suite, struct bytes salt, struct bytes label,
                                  struct bytes ikm, uint8_t prk[SHA256_SIZE]) {
  const struct bytes labeled_ikm[] = {VERSION_LABEL, suite, label, ikm};
  return hmac_sha256(salt, labeled_ikm, COUNT_OF(labeled_ikm), prk);
}

/* Section 4. */
static TEE_Result labeled_expand(struct bytes suite, const uint8_t prk[SHA256_SIZE],
                                 struct bytes label, struct bytes info, uint8_t *output,
                                 uint16_t size) {
  uint8_t labeled_info[128];
  struct writer writer = writer_of(labeled_info, sizeof(labeled_info));
  write_u16(&writer, size);
  write_bytes(&writer, VERSION_LABEL);
  write_bytes(&writer, suite);
  write_bytes(&writer, label);
  write_bytes(&writer, info);
  return writer.failed ? TEE_ERROR_GENERIC
                       : hkdf_expand(prk, BYTES(labeled_info, writer.size), output, size);
}

/* Section 4.1. */
static TEE_Result extract_and_expand(const uint8_t enc[HPKE_ENC_SIZE],
                                     const uint8_t recipient[X25519_SIZE],
                                     struct secrets *secrets) {
  uint8_t kem_context[HPKE_ENC_SIZE + X25519_SIZE];
  TEE_MemMove(kem_context, enc, HPKE_ENC_SIZE);
  TEE_MemMove(kem_context + HPKE_ENC_SIZE, recipient, X25519_SIZE);
  TRY(labeled_extract(KEM_SUITE, NO_BYTES, TEXT_BYTES("eae_prk"), ARRAY_BYTES(secrets->dh),
                      secrets->eae_prk));
  return labeled_expand(KEM_SUITE, secrets->eae_prk, TEXT_BYTES("shared_secret"),
                        ARRAY_BYTES(kem_context), secrets->shared_secret, SHA256_SIZE);
}

/* Section 4.1, with the validation of section 7.1.4. */
static TEE_Result decap(const struct x25519_key_pair *recipient, const uint8_t enc[HPKE_ENC_SIZE],
                        struct secrets *secrets) {
  TEE_Result result = x25519_agree(recipient, enc, secrets->dh);
  if (result != TEE_SUCCESS) {
    return result == TEE_ERROR_SECURITY ? TEE_ERROR_MAC_INVALID : result;
  }
  return extract_and_expand(enc, recipient->public_key, secrets);
}

/* Section 4.1. */
static TEE_Result encap(const uint8_t recipient[X25519_SIZE], uint8_t enc[HPKE_ENC_SIZE],
                        struct secrets *secrets) {
  TEE_GenerateRandom(secrets->ephemeral.private_key, X25519_SIZE);
  TRY(x25519_complete(&secrets->ephemeral));
  TRY(x25519_agree(&secrets->ephemeral, recipient, secrets->dh));
  TEE_MemMove(enc, secrets->ephemeral.public_key, HPKE_ENC_SIZE);
  return extract_and_expand(enc, recipient, secrets);
}

/* Section 5.1. The first message's nonce is the base nonce itself (section 5.2). */
static TEE_Result key_schedule(struct bytes info, struct secrets *secrets) {
  uint8_t context[1 + (2 * SHA256_SIZE)] = {MODE_BASE};
  TRY(labeled_extract(HPKE_SUITE, NO_BYTES, TEXT_BYTES("psk_id_hash"), NO_BYTES, context + 1));
  TRY(labeled_extract(HPKE_SUITE, NO_BYTES, TEXT_BYTES("info_hash"), info,
                      context + 1 + SHA256_SIZE));
  TRY(labeled_extract(HPKE_SUITE, ARRAY_BYTES(secrets->shared_secret), TEXT_BYTES("secret"),
                      NO_BYTES, secrets->secret));
  TRY(labeled_expand(HPKE_SUITE, secrets->secret, TEXT_BYTES("key"), ARRAY_BYTES(context),
                     secrets->key, AEAD_KEY_SIZE));
  return labeled_expand(HPKE_SUITE, secrets->secret, TEXT_BYTES("base_nonce"), ARRAY_BYTES(context),
                        secrets->context.nonce, AEAD_NONCE_SIZE);
}

TEE_Result hpke_open(struct aead *aead, const struct x25519_key_pair *recipient,
                     const struct hpke_message *message, uint8_t *plaintext) {
  struct secrets secrets = {.context = {.key = secrets.key, .associated_data = {message->aad}}};
  TEE_Result result = decap(recipient, message->enc, &secrets);
  if (result == TEE_SUCCESS) {
    result = key_schedule(message->info, &secrets);
  }
  if (result == TEE_SUCCESS) {
    result = aead_open(aead, &secrets.context, message->ciphertext, plaintext);
    aead_forget_keys(aead);
  }
  wipe(&secrets, sizeof(secrets));
  return result;
}

TEE_Result hpke_seal(struct aead *aead, const uint8_t recipient[X25519_SIZE], struct bytes info,
                     struct bytes aad, struct bytes plaintext, uint8_t *sealed) {
  struct secrets secrets = {.context = {.key = secrets.key, .associated_data = {aad}}};
  TEE_Result result = encap(recipient, sealed, &secrets);
  if (result == TEE_SUCCESS) {
    result = key_schedule(info, &secrets);
  }
  if (result == TEE_SUCCESS) {
    result = aead_seal(aead, &secrets.context, plaintext, sealed + HPKE_ENC_SIZE);
    aead_forget_keys(aead);
  }
  wipe(&secrets, sizeof(secrets));
  return result;
}
