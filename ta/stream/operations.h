/* The operations of a call. docs/reference/stream-formats.md gives their bodies and answers. */
#pragma once

#include "worker.h"

/* The body is a private copy. The answer is shared memory, with the room that worker.c lists. */
typedef enum stream_status stream_handler(struct worker *worker, struct reader *body,
                                          struct writer *answer);

stream_handler stream_identity, stream_start, stream_hello, stream_membership, stream_usage;
stream_handler stream_ingest, stream_segment;
stream_handler stream_run, stream_abandon;
stream_handler stream_close, stream_give_up, stream_result;
stream_handler stream_output, stream_checkpoint;
stream_handler stream_import;
stream_handler stream_save, stream_load;

#define REFUSE_UNLESS(condition, status) \
  do {                                   \
    if (!(condition)) {                  \
      return (status);                   \
    }                                    \
  } while (0)

#define PASS(call)                      \
  do {                                  \
    enum stream_status passed = (call); \
    if (passed != STREAM_OK) {          \
      return passed;                    \
    }                                   \
  } while (0)

enum stream_status status_of(TEE_Result result);

/* Finds a live reference, given by its value or by the earlier operation that answered with it. */
MUST_CHECK enum stream_status resolve(struct worker *worker, uint64_t value,
                                      struct reference **reference);

struct hint {
  uint8_t kind;
  uint64_t value;
  /* From resolve_hint(). */
  struct placement placement;
  uint64_t recorded;
};

struct hint read_hint(struct reader *reader);
MUST_CHECK enum stream_status resolve_hint(struct worker *worker, struct hint *hint);

/* Gives the uArray the log's next id, and answers with a reference to it, or with 0 for none. */
void answer_reference(struct worker *worker, struct reference reference, struct writer *answer);

/* Takes a segment that has a bound through all its steps, which use up its array and bound. */
void fold_small_segment(struct worker *worker, struct reference *segment);

/* Records that the window is too large, and frees all that the window holds. It is running, or can
 * be opened. */
void fail_window(struct worker *worker, uint64_t number);

/* Milliseconds since the epoch at that reading of audit_clock(). It needs a hello. */
uint64_t worker_time(const struct worker *worker, uint64_t clock);

/* Records a CHECKPOINT, whose other records OUTPUT then makes. */
void begin_checkpoint(struct worker *worker);

/* The status that consumers get. Unlike the summary's, it is a secret. */
enum window_status result_status(const struct result *result);
/* A tick lacks only the rows of the events that had no value. */
bool result_has_values(const struct worker *worker);

/* Ends the result whose last part is written, and drops the summaries that it used up. */
void finish_result(struct worker *worker);

/* The format's `part` field. */
enum part { PART_NONE = 0, PART_SOME = 1, PART_LAST = 2 };

/* A partial's status also has the sender's fault, times this. */
#define FAULT_UNIT 16U

/* Seals a worker's message for worker 0. */
MUST_CHECK TEE_Result write_partial(struct writer *writer, struct worker *worker,
                                    struct bytes plaintext);
