/* The probe's entry points, and its commands over common/. */
#include "device_secret.h"
#include "ed25519.h"
#include "faults.h"
#include "hkdf.h"
#include "hpke.h"
#include "kernels_check.h"
#include "probe_ta.h"
#include "reader.h"
#include "writer.h"

#define MAX_FIELDS 5
#define BUFFER_SIZE 0x10000

struct probe {
  struct aead aead;
  struct bytes fields[MAX_FIELDS];
  uint8_t input[BUFFER_SIZE];
  uint8_t output[BUFFER_SIZE + AEAD_TAG_SIZE];
  size_t output_size;
};

static uint32_t number_in(struct bytes field) {
  struct reader reader = reader_of(field);
  return read_u32(&reader);
}

static TEE_Result run_aead(struct probe *probe, bool sealing) {
  const struct bytes *fields = probe->fields;
  if (fields[0].size != AEAD_KEY_SIZE || fields[1].size != AEAD_NONCE_SIZE) {
    return TEE_ERROR_BAD_PARAMETERS;
  }
  struct aead_context context = {.key = fields[0].data, .associated_data = {fields[2]}};
  TEE_MemMove(context.nonce, fields[1].data, AEAD_NONCE_SIZE);
  probe->output_size = sealing ? fields[3].size + AEAD_TAG_SIZE : fields[3].size - AEAD_TAG_SIZE;
  return sealing ? aead_seal(&probe->aead, &context, fields[3], probe->output)
                 : aead_open(&probe->aead, &context, fields[3], probe->output);
}

static TEE_Result run_hpke(struct probe *probe) {
  const struct bytes *fields = probe->fields;
  if (fields[0].size != X25519_SIZE || fields[1].size != HPKE_ENC_SIZE) {
    return TEE_ERROR_BAD_PARAMETERS;
  }
  struct x25519_key_pair recipient;
  TEE_MemMove(recipient.private_key, fields[0].data, X25519_SIZE);
  TRY(x25519_complete(&recipient));
  const struct hpke_message message = {fields[1].data, fields[2], fields[3], fields[4]};
  probe->output_size = fields[4].size - AEAD_TAG_SIZE;
  return hpke_open(&probe->aead, &recipient, &message, probe->output);
}

static TEE_Result run_verify(const struct bytes *fields) {
  if (fields[0].size != ED25519_KEY_SIZE || fields[1].size != ED25519_SIGNATURE_SIZE) {
    return TEE_ERROR_BAD_PARAMETERS;
  }
  return ed25519_verify(fields[0].data, fields[2], fields[1].data);
}

static TEE_Result run_allocate(uint32_t size) {
  void *block = TEE_Malloc(size, TEE_MALLOC_FILL_ZERO);
  TEE_Result result = block != NULL ? TEE_SUCCESS : TEE_ERROR_OUT_OF_MEMORY;
  TEE_Free(block);
  return result;
}

static TEE_Result run(struct probe *probe, uint32_t command) {
  const struct bytes *fields = probe->fields;
  probe->output_size = 0;
  switch (command) {
    case PROBE_ECHO:
      TEE_MemMove(probe->output, fields[0].data, fields[0].size);
      probe->output_size = fields[0].size;
      return TEE_SUCCESS;
    case PROBE_HKDF:
      probe->output_size = number_in(fields[3]);
      return hkdf(fields[0], fields[1], fields[2], probe->output, probe->output_size);
    case PROBE_SEAL:
    case PROBE_OPEN:
      return run_aead(probe, command == PROBE_SEAL);
    case PROBE_HPKE_OPEN:
      return run_hpke(probe);
    case PROBE_VERIFY:
      return run_verify(fields);
    case PROBE_DEVICE_SECRET:
      probe->output_size = DEVICE_SECRET_SIZE;
      return device_secret_derive(fields[0], probe->output);
    case PROBE_ALLOCATE:
      return run_allocate(number_in(fields[0]));
    case PROBE_KERNELS:
      return vector_kernels_agree() ? TEE_SUCCESS : TEE_ERROR_GENERIC;
    default:
      return commit_fault(command);
  }
}

TEE_Result TA_CreateEntryPoint(void) {
  return TEE_SUCCESS;
}

void TA_DestroyEntryPoint(void) {
}

TEE_Result TA_OpenSessionEntryPoint(uint32_t types, TEE_Param params[TEE_NUM_PARAMS],
                                    void **session) {
  (void)types;
  (void)params;
  struct probe *probe = TEE_Malloc(sizeof(*probe), TEE_MALLOC_FILL_ZERO);
  *session = probe;
  return probe != NULL ? aead_create(&probe->aead) : TEE_ERROR_OUT_OF_MEMORY;
}

void TA_CloseSessionEntryPoint(void *session) {
  struct probe *probe = session;
  aead_destroy(&probe->aead);
  TEE_Free(probe);
}

TEE_Result TA_InvokeCommandEntryPoint(void *session, uint32_t command, uint32_t types,
                                      TEE_Param params[TEE_NUM_PARAMS]) {
  if (types != TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INPUT, TEE_PARAM_TYPE_MEMREF_OUTPUT,
                               TEE_PARAM_TYPE_NONE, TEE_PARAM_TYPE_NONE) ||
      params[0].memref.size > BUFFER_SIZE) {
    return TEE_ERROR_BAD_PARAMETERS;
  }
  if (command == PROBE_OVERSTATE) {
    params[1].memref.size++;
    return TEE_SUCCESS;
  }
  struct probe *probe = session;
  TEE_MemMove(probe->input, params[0].memref.buffer, params[0].memref.size);
  struct reader reader = reader_of(BYTES(probe->input, params[0].memref.size));
  for (size_t i = 0; i < MAX_FIELDS; i++) {
    probe->fields[i] = read_bytes32(&reader);
  }
  TRY(run(probe, command));
  struct writer writer = writer_of(params[1].memref.buffer, params[1].memref.size);
  write_bytes(&writer, BYTES(probe->output, probe->output_size));
  params[1].memref.size = probe->output_size;
  return writer.failed ? TEE_ERROR_SHORT_BUFFER : TEE_SUCCESS;
}
