#include "grant.h"

#define TEE_KIND_NONE 0
#define TEE_KIND_HIGHEST 3

static const uint8_t *read_relay_key(struct reader *reader) {
  static const uint8_t NO_RELAY[X25519_SIZE] = {0};
  uint8_t kind = read_u8(reader);
  struct bytes key = read_bytes(reader, X25519_SIZE);
  reader_require(reader, kind <= TEE_KIND_HIGHEST);
  reader_require(reader, kind != TEE_KIND_NONE || bytes_equal(key, ARRAY_BYTES(NO_RELAY)));
  return key.data;
}

bool grant_parse(struct bytes encoded, struct signed_grant *grant) {
  struct reader reader = reader_of_object(encoded, 'G');
  reader_require(&reader, encoded.size <= GRANT_MAX_SIZE);
  grant->certificate = read_certificate(&reader);
  struct grant *content = &grant->unverified;
  content->principal = read_name(&reader);
  content->audience = read_name(&reader);
  content->public_key = read_bytes(&reader, ED25519_KEY_SIZE).data;
  content->issued_at = read_u63(&reader);
  content->expires_at = read_u63(&reader);
  content->relay_key = read_relay_key(&reader);
  content->policy = read_policy(&reader);
  grant->signature = read_signature(&reader);
  return reader_finish(&reader);
}

TEE_Result grant_verify(const struct signed_grant *grant, struct trust_root *root,
                        struct grant *verified) {
  TRY(trust_root_verify(root, &grant->certificate, grant->unverified.expires_at,
                        &grant->signature));
  *verified = grant->unverified;
  return TEE_SUCCESS;
}
