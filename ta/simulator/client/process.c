#include "process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "channel.h"

static const char PROGRAM_FORMAT[] = "%.*s%08x-%04x-%04x-%02x%02x-%02x%02x%02x%02x%02x%02x.sim";

static bool find_program(const TEEC_UUID *ta, char path[PATH_MAX]) {
  Dl_info library;
  if (dladdr(PROGRAM_FORMAT, &library) == 0) {
    return false;
  }
  const char *slash = strrchr(library.dli_fname, '/');
  if (slash == NULL) {
    return false;
  }
  const uint8_t *node = ta->clockSeqAndNode;
  int length = snprintf(path, PATH_MAX, PROGRAM_FORMAT, (int)(slash + 1 - library.dli_fname),
                        library.dli_fname, ta->timeLow, ta->timeMid, ta->timeHiAndVersion, node[0],
                        node[1], node[2], node[3], node[4], node[5], node[6], node[7]);
  return length > 0 && length < PATH_MAX && access(path, R_OK) == 0;
}

/* The dynamic loader runs a program that has lost its executable bit, as unzipped files do. */
static bool find_loader(char path[PATH_MAX]) {
  Dl_info loader;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel reports the address as an integer.
  if (dladdr((void *)getauxval(AT_BASE), &loader) == 0) {
    return false;
  }
  int length = snprintf(path, PATH_MAX, "%s", loader.dli_fname);
  return length > 0 && length < PATH_MAX;
}

/* The child gets its channel, the state folder and, to report a panic, standard error. Nothing
 * else. */
static bool limit_descriptors(posix_spawn_file_actions_t *actions, int channel, int state_folder) {
  return posix_spawn_file_actions_adddup2(actions, channel, CHANNEL_FD) == 0 &&
         posix_spawn_file_actions_adddup2(actions, state_folder, STATE_FOLDER_FD) == 0 &&
         posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
         posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
         posix_spawn_file_actions_addclosefrom_np(actions, STATE_FOLDER_FD + 1) == 0;
}

/* A session of its own keeps Ctrl-C from killing a TA while its caller is still shutting down. */
static bool reset_signals(posix_spawnattr_t *attributes) {
  sigset_t none;
  sigset_t all;
  return sigemptyset(&none) == 0 && sigfillset(&all) == 0 &&
         posix_spawnattr_setsigmask(attributes, &none) == 0 &&
         posix_spawnattr_setsigdefault(attributes, &all) == 0 &&
         posix_spawnattr_setflags(
             attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID) == 0;
}

static bool spawn(pid_t *pid, char *const arguments[], int channel, int state_folder) {
  posix_spawn_file_actions_t actions;
  if (posix_spawn_file_actions_init(&actions) != 0) {
    return false;
  }
  bool spawned = false;
  posix_spawnattr_t attributes;
  if (posix_spawnattr_init(&attributes) == 0) {
    char *const no_environment[] = {NULL};
    spawned = limit_descriptors(&actions, channel, state_folder) && reset_signals(&attributes) &&
              posix_spawn(pid, arguments[0], &actions, &attributes, arguments, no_environment) == 0;
    posix_spawnattr_destroy(&attributes);
  }
  posix_spawn_file_actions_destroy(&actions);
  return spawned;
}

TEEC_Result process_start(struct process *process, const TEEC_UUID *ta, int state_folder) {
  char program[PATH_MAX];
  if (!find_program(ta, program)) {
    return TEEC_ERROR_ITEM_NOT_FOUND;
  }
  char loader[PATH_MAX];
  int ends[2];
  if (!find_loader(loader) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    return TEEC_ERROR_GENERIC;
  }
  pid_t pid = 0;
  bool spawned = spawn(&pid, (char *const[]){loader, program, NULL}, ends[1], state_folder);
  close(ends[1]);
  if (!spawned) {
    close(ends[0]);
    return TEEC_ERROR_GENERIC;
  }
  *process = (struct process){.pid = pid, .channel = ends[0]};
  return TEEC_SUCCESS;
}

void process_stop(struct process *process) {
  if (process->pid != 0) {
    shutdown(process->channel, SHUT_WR);
    (void)TEMP_FAILURE_RETRY(waitpid(process->pid, NULL, 0));
    close(process->channel);
    *process = (struct process){.pid = 0, .channel = -1};
  }
}

void process_kill(struct process *process) {
  if (process->pid != 0) {
    kill(process->pid, SIGKILL);
    process_stop(process);
  }
}
