/* What the files of the simulator's runtime share. A TA sees none of it. */
#pragma once

#include <openssl/evp.h>
#include <tee_internal_api.h>

#include "channel.h"

/* Panics where OP-TEE does, and if libcrypto fails. The message names the check, never data. */
#define REQUIRE(condition) ((condition) ? (void)0 : runtime_panic(__func__, #condition))
_Noreturn void runtime_panic(const char *function, const char *condition);

/* From the TA's user_ta_header_defines.h. */
struct ta_properties {
  TEE_UUID uuid;
  uint32_t heap_size;
};
extern const struct ta_properties ta_properties;

/* The heap that the device gives each instance, if that is more than the TA declares. */
extern size_t runtime_raised_heap;

extern uint8_t runtime_hardware_key[HARDWARE_KEY_SIZE];

/* A descriptor of the folder under which persistent objects are kept. */
extern int runtime_state_folder;

/* Carries a call to another TA. It is NULL in a program that is no instance, and so has none. */
extern void (*runtime_call_ta)(struct ta_call *call);

/* The system pseudo TA's commands. */
TEE_Result system_pta_invoke(uint32_t command, uint32_t types, TEE_Param params[TEE_NUM_PARAMS]);

#define CURVE25519_SIZE 32
#define SHA256_SIZE 32

struct tee_object {
  uint32_t type;
  uint32_t max_bits;
  int file;           /* Of a persistent object. */
  size_t size;        /* 0 until it is populated. */
  uint8_t value[512]; /* The secret, the private half of a pair, or the public key. */
};

struct tee_operation {
  uint32_t algorithm;
  uint32_t mode;
  struct tee_object key;
  bool started; /* Between a MAC's or a cipher's Init and its Final. */
  size_t tag_size;
  size_t aad_due; /* What TEE_AEInit has announced, and has not come yet. */
  size_t payload_due;
  size_t nonce_size; /* That `cipher` is set up for, with this key; 0 if it is not. */
  EVP_MAC_CTX *mac;
  EVP_CIPHER_CTX *cipher;
};

/* Whether an object of this type can have this size (Internal Core API, table 5-9). */
bool object_size_is_valid(uint32_t type, size_t bits);
