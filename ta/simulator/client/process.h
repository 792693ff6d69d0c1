/* The child process that runs one TA instance. */
#pragma once

#include <sys/types.h>

#include "tee_client_api.h"

struct process {
  pid_t pid; /* 0 once it has ended. */
  int channel;
};

/* Runs `<uuid>.sim` from the folder that holds this library. */
TEEC_Result process_start(struct process *process, const TEEC_UUID *ta, int state_folder);

/* Lets the TA close its session, and waits for it. Like process_kill(), it is idempotent. */
void process_stop(struct process *process);

void process_kill(struct process *process);
