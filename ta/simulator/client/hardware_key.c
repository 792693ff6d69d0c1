#include "hardware_key.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define KEY_FILE "hardware-key"
#define DRAFT_FILE "hardware-key.new"
/* Empty. It tells a lost key from a first start. */
#define MARKER_FILE "provisioned"

static const uint8_t HEADER[4] = {'P', 'R', 'W', 1};

/* The complement shows damage without bringing a hash library into the caller's process. */
struct key_file {
  uint8_t header[sizeof(HEADER)];
  uint8_t key[HARDWARE_KEY_SIZE];
  uint8_t complement[HARDWARE_KEY_SIZE];
};

static bool is_absent(int folder, const char *name) {
  struct stat status;
  return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 && errno == ENOENT;
}

static bool write_new_file(int folder, const char *name, const void *data, size_t size) {
  int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (fd < 0) {
    return false;
  }
  bool written = write(fd, data, size) == (ssize_t)size && fsync(fd) == 0;
  return close(fd) == 0 && written;
}

/* The key takes its name only when it is whole and on disk, so a crash leaves all of it or none. */
static bool create_key(int folder) {
  struct key_file file = {0};
  memcpy(file.header, HEADER, sizeof(HEADER));
  bool random = getrandom(file.key, sizeof(file.key), 0) == (ssize_t)sizeof(file.key);
  for (size_t i = 0; i < HARDWARE_KEY_SIZE; i++) {
    file.complement[i] = (uint8_t)~file.key[i];
  }
  unlinkat(folder, DRAFT_FILE, 0);
  bool created = random && write_new_file(folder, DRAFT_FILE, &file, sizeof(file)) &&
                 renameat(folder, DRAFT_FILE, folder, KEY_FILE) == 0 && fsync(folder) == 0;
  explicit_bzero(&file, sizeof(file));
  return created;
}

static bool is_intact(const struct key_file *file) {
  unsigned damage = 0;
  for (size_t i = 0; i < HARDWARE_KEY_SIZE; i++) {
    damage |= file->key[i] ^ file->complement[i] ^ 0xFFU;
  }
  return damage == 0 && memcmp(file->header, HEADER, sizeof(HEADER)) == 0;
}

static TEEC_Result read_key(int fd, uint8_t key[HARDWARE_KEY_SIZE]) {
  struct stat status;
  if (fstat(fd, &status) != 0) {
    return TEEC_ERROR_STORAGE_NOT_AVAILABLE;
  }
  struct key_file file = {0};
  TEEC_Result result = TEEC_SUCCESS;
  if (status.st_size != sizeof(file) || read(fd, &file, sizeof(file)) != sizeof(file) ||
      !is_intact(&file)) {
    result = HARDWARE_KEY_DAMAGED;
  } else if ((status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    result = TEEC_ERROR_SECURITY;
  } else {
    memcpy(key, file.key, HARDWARE_KEY_SIZE);
  }
  explicit_bzero(&file, sizeof(file));
  return result;
}

static TEEC_Result load_locked(int folder, uint8_t key[HARDWARE_KEY_SIZE]) {
  bool provisioned = !is_absent(folder, MARKER_FILE);
  if (!provisioned && is_absent(folder, KEY_FILE) && !create_key(folder)) {
    return TEEC_ERROR_STORAGE_NOT_AVAILABLE;
  }
  int fd = openat(folder, KEY_FILE, O_RDONLY | O_CLOEXEC);
  if (fd < 0) {
    return errno == ENOENT ? HARDWARE_KEY_DAMAGED : TEEC_ERROR_STORAGE_NOT_AVAILABLE;
  }
  TEEC_Result result = read_key(fd, key);
  close(fd);
  if (result == TEEC_SUCCESS && !provisioned &&
      !(write_new_file(folder, MARKER_FILE, "", 0) && fsync(folder) == 0)) {
    return TEEC_ERROR_STORAGE_NOT_AVAILABLE;
  }
  return result;
}

TEEC_Result hardware_key_load(const char *folder, uint8_t key[HARDWARE_KEY_SIZE]) {
  int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0) {
    return TEEC_ERROR_STORAGE_NOT_AVAILABLE;
  }
  /* The lock makes concurrent first starts agree on one key. */
  TEEC_Result result = TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0
                           ? load_locked(fd, key)
                           : TEEC_ERROR_STORAGE_NOT_AVAILABLE;
  close(fd);
  return result;
}
