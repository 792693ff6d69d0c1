/* What a source sends: events in columns, or an ordinary message with its place in the stream. */
#pragma once

#include "content.h"
#include "manifest.h"

enum batch_form { BATCH_COLUMNS, BATCH_JSON, BATCH_HEARTBEAT };

/* Borrows from an envelope and its content. */
struct batch {
  enum batch_form form;
  const uint8_t *run;
  uint64_t sequence;
  uint64_t made_at;
  uint64_t watermark; /* Of columns. */
  uint64_t horizon;
  uint64_t future;   /* Events from this time on are bad. At most STREAM_END. */
  uint64_t lateness; /* What the source has allowed for in its watermark. */
  bool stops;        /* The source has stopped in good order, and may go on later. */
  /* Where the run before this one had stopped, or NULL. */
  const uint8_t *previous_run;
  uint64_t previous_sequence;
  struct bytes origin;
  struct bytes topic;
  struct bytes rest; /* The JSON, or all from the event count on. */
};

/* Reads as far as the events. False if the message has no place in the stream. */
MUST_CHECK bool batch_parse(const struct manifest *manifest, uint8_t stream,
                            const struct envelope *envelope, const struct content *content,
                            struct batch *batch);

/* Whether an event's time is that of its message. */
MUST_CHECK bool is_timed_by_message(const struct manifest *manifest, uint8_t stream);

/* Writes a column that comes from the envelope, for the event in that place. False if it does not
 * fit. */
MUST_CHECK bool batch_fill_in(const struct batch *batch, struct column column, size_t place,
                              int64_t *words);
