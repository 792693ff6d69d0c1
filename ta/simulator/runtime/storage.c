/*
 * Persistent data objects: one file each, in a folder for each TA. Unlike OP-TEE, this encrypts
 * nothing and detects no damage, so a TA that passes its tests here relies on neither.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "optee_limits.h"
#include "runtime.h"

#define OBJECT_ID_MAX_SIZE 64
#define PATH_SIZE 256

int runtime_state_folder = -1;
static unsigned open_objects;

static void folder_name(char name[PATH_SIZE]) {
  const TEE_UUID *ta = &ta_properties.uuid;
  int length = snprintf(name, PATH_SIZE, "storage/%08x%04x%04x", ta->timeLow, ta->timeMid,
                        ta->timeHiAndVersion);
  for (size_t i = 0; i < sizeof(ta->clockSeqAndNode); i++) {
    length += snprintf(name + length, 3, "%02x", ta->clockSeqAndNode[i]);
  }
}

static void file_name(char name[PATH_SIZE], uint32_t storage, const uint8_t *id, size_t id_size) {
  REQUIRE(storage == TEE_STORAGE_PRIVATE && id != NULL);
  REQUIRE(id_size > 0 && id_size <= OBJECT_ID_MAX_SIZE);
  folder_name(name);
  char *end = name + strlen(name);
  *end++ = '/';
  for (size_t i = 0; i < id_size; i++) {
    end += snprintf(end, 3, "%02x", id[i]);
  }
}

/* Takes the descriptor over. */
static TEE_Result new_handle(int file, TEE_ObjectHandle *object) {
  *object = open_objects < OPTEE_OPEN_OBJECTS ? malloc(sizeof(**object)) : TEE_HANDLE_NULL;
  if (*object == TEE_HANDLE_NULL) {
    close(file);
    return TEE_ERROR_OUT_OF_MEMORY;
  }
  **object = (struct tee_object){.type = TEE_TYPE_DATA, .file = file};
  open_objects++;
  return TEE_SUCCESS;
}

TEE_Result TEE_OpenPersistentObject(uint32_t storage, const void *id, size_t id_size,
                                    uint32_t flags, TEE_ObjectHandle *object) {
  REQUIRE(object != NULL && flags == (TEE_DATA_FLAG_ACCESS_READ | TEE_DATA_FLAG_SHARE_READ));
  *object = TEE_HANDLE_NULL;
  char name[PATH_SIZE];
  file_name(name, storage, id, id_size);
  int file = openat(runtime_state_folder, name, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return errno == ENOENT ? TEE_ERROR_ITEM_NOT_FOUND : TEE_ERROR_STORAGE_NOT_AVAILABLE;
  }
  return new_handle(file, object);
}

static int open_draft(char draft[PATH_SIZE]) {
  folder_name(draft);
  (void)mkdirat(runtime_state_folder, "storage", S_IRWXU);
  (void)mkdirat(runtime_state_folder, draft, S_IRWXU);
  /* Instances write at the same time, and one that is killed leaves its draft behind. */
  size_t length = strlen(draft);
  (void)snprintf(draft + length, PATH_SIZE - length, "/%d.new", getpid());
  return openat(runtime_state_folder, draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
                S_IRUSR | S_IWUSR);
}

TEE_Result TEE_CreatePersistentObject(uint32_t storage, const void *id, size_t id_size,
                                      uint32_t flags, TEE_ObjectHandle attributes, const void *data,
                                      size_t size, TEE_ObjectHandle *object) {
  REQUIRE(object != NULL && attributes == TEE_HANDLE_NULL);
  REQUIRE(flags == (TEE_DATA_FLAG_ACCESS_WRITE | TEE_DATA_FLAG_OVERWRITE));
  *object = TEE_HANDLE_NULL;
  char name[PATH_SIZE];
  char draft[PATH_SIZE];
  file_name(name, storage, id, id_size);
  int file = open_draft(draft);
  if (file < 0) {
    return TEE_ERROR_STORAGE_NOT_AVAILABLE;
  }
  if (write(file, data, size) != (ssize_t)size ||
      renameat(runtime_state_folder, draft, runtime_state_folder, name) != 0) {
    close(file);
    unlinkat(runtime_state_folder, draft, 0);
    return TEE_ERROR_STORAGE_NO_SPACE;
  }
  return new_handle(file, object);
}

TEE_Result TEE_ReadObjectData(TEE_ObjectHandle object, void *buffer, size_t size, size_t *count) {
  REQUIRE(object != TEE_HANDLE_NULL && object->type == TEE_TYPE_DATA && count != NULL);
  ssize_t result = read(object->file, buffer, size);
  *count = result < 0 ? 0 : (size_t)result;
  return result < 0 ? TEE_ERROR_STORAGE_NOT_AVAILABLE : TEE_SUCCESS;
}

void TEE_CloseObject(TEE_ObjectHandle object) {
  if (object != TEE_HANDLE_NULL && object->type == TEE_TYPE_DATA) {
    close(object->file);
    open_objects--;
  }
  TEE_FreeTransientObject(object);
}
