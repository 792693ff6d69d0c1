/* One session: a worker of one query. */
#pragma once

#include "audit.h"
#include "content.h"
#include "references.h"
#include "sealing.h"
#include "windows.h"

#define IMPORTED_LOG_CAPACITY (AUDIT_SEGMENT_MAX_SIZE + 8) /* With its length. */

struct hello_key {
  uint8_t id[KEY_ID_SIZE];
  uint8_t secret[SECRET_SIZE];
  struct opening_key down;
  struct sealing_key up;
};

/* What is known of a run of closed windows, by one worker or by all. */
struct summary {
  uint64_t first;
  uint64_t last;
  enum window_status status;
  uint32_t version;
  uint64_t late;
  struct census census;
};

enum stage {
  STAGE_OPEN,    /* The last result is out. */
  STAGE_RUNNING, /* A window is closed, and its steps run. */
  STAGE_READY,   /* A result waits for OUTPUT. */
};

struct result {
  enum stage stage;
  struct summary summary;
  enum window_status fault; /* As a window's. */
  uint64_t id;              /* Of the last node's uArray, or 0. */
  /* What is to be sent: the last node's rows from worker 0, and each fold's from the others. */
  struct uarray *arrays[STREAM_MAX_FOLDS];
  uint32_t bounds[STREAM_MAX_FOLDS]; /* As a reference's. */
  size_t array_count;
  size_t arrays_sent;
  size_t rows_sent;
};

/* The partials of one worker, at its end or at worker 0's. */
struct channel {
  uint8_t salt[SALT_SIZE];
  uint8_t key[AEAD_KEY_SIZE];
  uint64_t count;
  bool has_summary; /* At worker 0: a whole partial covers window `next`. */
  struct summary summary;
};

enum transfer_stage { TRANSFER_NONE, TRANSFER_SAVING, TRANSFER_LOADING, TRANSFER_FAILED };

/* A snapshot on its way out or in. */
struct transfer {
  enum transfer_stage stage;
  uint8_t salt[SALT_SIZE];
  uint8_t key[AEAD_KEY_SIZE];
  uint64_t chunks;
  uint8_t version;     /* Of the chunk that is being loaded. */
  bool is_at_veiled;   /* All that is not veiled has been saved. */
  uint64_t veiled_due; /* Bytes, padding included. */
  /* How many of each have been saved. */
  size_t sources;
  size_t windows;
  size_t nodes;
  struct uarray *next_piece;
  uint64_t window;      /* The last one that has been loaded. */
  struct uarray *array; /* The last one that has been announced, or NULL if it is lost. */
  size_t words_due;     /* Of that one. */
};

struct pending_operation {
  uint8_t code;
  struct bytes shared_body;
  uint64_t reference; /* The one that it has answered with, or 0. */
};

struct worker {
  struct trust_root root;
  struct sealing sealing;
  struct aead aead;

  bool is_started;
  bool is_broken; /* A message was lost inside the TA, so its chain cannot go on. */
  struct ed25519_key_pair identity;
  uint8_t run[RUN_SIZE];
  uint8_t manifest_hash[SHA256_SIZE];
  struct manifest manifest;

  struct hello_key keys[STREAM_MAX_KEYS];
  uint64_t hello_count;
  uint64_t hello_time;  /* The last hello's, since the epoch. */
  uint64_t hello_clock; /* By audit_clock(). */

  struct workspace workspace;
  struct references references;
  struct sources sources;
  struct windows windows;
  struct lookup_table table;
  struct uarray *averages[STREAM_MAX_NODES]; /* The state of each step that keeps one. */
  uint32_t average_bounds[STREAM_MAX_NODES]; /* As a reference's. */
  bool has_lost_averages;                    /* So the next window with steps must fail. */
  uint64_t averages_from;  /* The window at which they last began anew, or the last tick's hash. */
  uint64_t sessions_until; /* No session is open from this window on. */
  uint64_t late;           /* Since the last close. */

  struct result result;
  struct channel channels[STREAM_MAX_WORKERS];
  bool has_imported_rows; /* For window `next`. */
  struct transfer transfer;
  /* Of the result under way, and of the other workers' summaries. An id gives its worker. */
  uint32_t left_out[STREAM_MAX_SOURCES];
  size_t left_out_count;

  struct audit audit;
  size_t checkpoint_records_due;
  uint8_t imported_log[IMPORTED_LOG_CAPACITY];
  size_t imported_log_size;
  uint64_t messages_sent;
  uint8_t last_message_hash[SHA256_SIZE];

  struct pending_operation operations[STREAM_MAX_OPERATIONS];
  size_t operations_done;
  bool may_not_proceed; /* This call has run short of room, or taken a source past a window. */
  bool skips_rest;      /* Of this call. */
  uint8_t encoded_manifest[MANIFEST_MAX_SIZE];
  uint8_t content[PADDED_CONTENT_MAX_SIZE]; /* Plaintext, during one operation. */
  /* The copy of an operation's body. Last, so that a sanitizer sees a parser read past it. */
  uint8_t body[STREAM_MAX_BODY_SIZE];
};

MUST_CHECK TEE_Result worker_create(const uint8_t root_key[ED25519_KEY_SIZE],
                                    struct worker **worker);
void worker_destroy(struct worker *worker);

/* Runs a request that lies in shared memory. The results are those of STREAM_COMMAND_CALL. */
MUST_CHECK TEE_Result worker_call(struct worker *worker, struct bytes request, uint8_t *response,
                                  size_t *response_size);
