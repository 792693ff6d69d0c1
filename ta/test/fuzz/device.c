/* The fuzzers' stand-ins for parts of the runtime. The linker puts them in place, by --wrap. */
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "answers.h"
#include "device_secret.h"
#include "fuzz.h"
#include "key_store.h"
#include "runtime/runtime.h"

/* The values in protocol/vectors/formats.txt, from which the corpus was seeded. */
#define VECTOR_DEVICE_SECRET_BYTE 0x05
#define VECTOR_NONCE_BYTE 0x0d
#define VECTOR_TIME 1800000000000U
static const uint8_t VECTOR_ROOT_KEY[ED25519_KEY_SIZE] = {
    0x8a, 0x88, 0xe3, 0xdd, 0x74, 0x09, 0xf1, 0x95, 0xfd, 0x52, 0xdb, 0x2d, 0x3c, 0xba, 0x5d, 0x72,
    0xca, 0x67, 0x09, 0xbf, 0x1d, 0x94, 0x12, 0x1b, 0xf3, 0x74, 0x88, 0x01, 0xb4, 0x0f, 0x6f, 0x5c};

#define DAY_MS 86400000U
#define SHORT_RESPONSE_SIZE 40
#define RESPONSE_SIZE 8192

bool fuzz_genuinely_passed[FUZZ_OPERATIONS];

static unsigned input_flags;
static uint8_t stored[KEY_RECORD_MAX_SIZE];
static size_t stored_size;

__typeof__(device_secret_derive) fixed_secret WRAPS(device_secret_derive);
__typeof__(TEE_GenerateRandom) fixed_random WRAPS(TEE_GenerateRandom);
__typeof__(TEE_GetSystemTime) fixed_time WRAPS(TEE_GetSystemTime);
__typeof__(TEE_AsymmetricVerifyDigest) lax_verify WRAPS(TEE_AsymmetricVerifyDigest);
__typeof__(TEE_AsymmetricVerifyDigest) real_verify IS_REAL(TEE_AsymmetricVerifyDigest);
__typeof__(EVP_CipherFinal_ex) lax_final WRAPS(EVP_CipherFinal_ex);
__typeof__(EVP_CipherFinal_ex) real_final IS_REAL(EVP_CipherFinal_ex);
_Noreturn void crash_on_panic(int status) WRAPS(_exit);

TEE_Result fixed_secret(struct bytes label, uint8_t secret[DEVICE_SECRET_SIZE]) {
  (void)label;
  memset(secret, VECTOR_DEVICE_SECRET_BYTE, DEVICE_SECRET_SIZE);
  return TEE_SUCCESS;
}

void fixed_random(void *buffer, size_t size) {
  memset(buffer, VECTOR_NONCE_BYTE, size);
}

void fixed_time(TEE_Time *time) {
  *time = (TEE_Time){.seconds = 1};
}

TEE_Result lax_verify(TEE_OperationHandle operation, const TEE_Attribute *params,
                      uint32_t param_count, const void *message, size_t message_size,
                      const void *signature, size_t signature_size) {
  /* The real one runs all the same, since it panics where OP-TEE would. */
  TEE_Result result =
      real_verify(operation, params, param_count, message, message_size, signature, signature_size);
  return (input_flags & FUZZ_ACCEPT_FORGERIES) ? TEE_SUCCESS : result;
}

int lax_final(EVP_CIPHER_CTX *context, unsigned char *output, int *size) {
  int result = real_final(context, output, size);
  return (input_flags & FUZZ_ACCEPT_FORGERIES) ? 1 : result;
}

void crash_on_panic(int status) {
  (void)status;
  abort();
}

TEE_Result TEE_OpenPersistentObject(uint32_t storage, const void *id, size_t id_size,
                                    uint32_t flags, TEE_ObjectHandle *object) {
  (void)storage, (void)id, (void)id_size, (void)flags;
  /* A handle from the heap lets LeakSanitizer see one that stays open. */
  return stored_size == 0 ? TEE_ERROR_ITEM_NOT_FOUND
                          : TEE_AllocateTransientObject(TEE_TYPE_AES, 128, object);
}

TEE_Result TEE_CreatePersistentObject(uint32_t storage, const void *id, size_t id_size,
                                      uint32_t flags, TEE_ObjectHandle attributes, const void *data,
                                      size_t size, TEE_ObjectHandle *object) {
  (void)attributes;
  FUZZ_REQUIRE(size <= sizeof(stored));
  fuzz_set_storage(BYTES(data, size));
  return TEE_OpenPersistentObject(storage, id, id_size, flags, object);
}

TEE_Result TEE_ReadObjectData(TEE_ObjectHandle object, void *buffer, size_t size, size_t *count) {
  (void)object;
  *count = size < stored_size ? size : stored_size;
  memcpy(buffer, stored, *count);
  return TEE_SUCCESS;
}

void TEE_CloseObject(TEE_ObjectHandle object) {
  TEE_FreeTransientObject(object);
}

void fuzz_set_storage(struct bytes content) {
  stored_size = content.size < sizeof(stored) ? content.size : sizeof(stored);
  TEE_MemMove(stored, content.data, stored_size);
}

/* A stream TA that takes every identity which starts with a zero, and describes it as zeros. */
static void call_stream_ta(struct ta_call *call) {
  bool refuses = call->action == TA_CALL_INVOKE && call->buffers[0][0] != 0;
  call->code = refuses ? TEE_ERROR_MAC_INVALID : TEE_SUCCESS;
}

struct bytes fuzz_begin(const uint8_t *data, size_t size) {
  struct reader input = reader_of(BYTES(data, size));
  input_flags = read_u8(&input);
  stored_size = 0;
  runtime_call_ta = call_stream_ta;
  return read_rest(&input);
}

struct relay *fuzz_open_relay(void) {
  /* Two keys, so that a short input reaches eviction. */
  uint8_t parameter[ED25519_KEY_SIZE + 2] = {[ED25519_KEY_SIZE + 1] = 2};
  memcpy(parameter, VECTOR_ROOT_KEY, ED25519_KEY_SIZE);
  TEE_Param params[TEE_NUM_PARAMS] = {{.memref = {parameter, sizeof(parameter)}}};
  void *session = NULL;
  FUZZ_REQUIRE(TA_OpenSessionEntryPoint(TEE_PARAM_TYPE_MEMREF_INPUT, params, &session) ==
               TEE_SUCCESS);
  struct relay *relay = session;
  relay->clock = (struct trusted_clock){
      .is_set = true, .signed_time = VECTOR_TIME + ((input_flags & FUZZ_LATER) ? DAY_MS : 0)};
  return relay;
}

static void check_answer(uint8_t code, uint8_t status, struct bytes body) {
  FUZZ_REQUIRE(status != RELAY_INTERNAL && status <= RELAY_BACKDATED &&
               (status == RELAY_OK || body.size == 0));
  if (status == RELAY_OK && !(input_flags & FUZZ_ACCEPT_FORGERIES)) {
    FUZZ_REQUIRE(code > 0 && code <= RELAY_OP_ENDORSE);
    fuzz_genuinely_passed[code] = true;
  }
}

static void check_response(struct bytes request, struct bytes response) {
  struct reader rest = fuzz_check_answers(request, response, check_answer);
  FUZZ_REQUIRE(reader_finish(&rest));
}

void fuzz_invoke(void *session, struct bytes request) {
  static const uint8_t ZEROS[CONTENT_MAX_SIZE];
  size_t capacity = (input_flags & FUZZ_SHORT_RESPONSE) ? SHORT_RESPONSE_SIZE : RESPONSE_SIZE;
  uint8_t *input = malloc(request.size + 1);
  uint8_t *output = malloc(capacity);
  FUZZ_REQUIRE(input != NULL && output != NULL);
  /* It ends where its block does, so that AddressSanitizer sees a read past it. */
  TEE_MemMove(input + 1, request.data, request.size);
  TEE_Param params[TEE_NUM_PARAMS] = {{.memref = {input + 1, request.size}},
                                      {.memref = {output, capacity}}};
  uint32_t types =
      TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INPUT, TEE_PARAM_TYPE_MEMREF_OUTPUT, 0U, 0U);
  if (TA_InvokeCommandEntryPoint(session, RELAY_COMMAND_BATCH, types, params) == TEE_SUCCESS) {
    FUZZ_REQUIRE(params[1].memref.size <= capacity);
    check_response(request, BYTES(output, params[1].memref.size));
  }
  FUZZ_REQUIRE(memcmp(((struct relay *)session)->content, ZEROS, sizeof(ZEROS)) == 0);
  free(input);
  free(output);
}
