#include "lookup.h"

#include "hpke.h"
#include "job.h"
#include "operations.h"
#include "veil.h"

#define MAX_SIZE 0x30000
#define MOST_OF_ARENA 4
#define SHA512_SIZE 64
/* How long a table may go on serving once a newer one is issued: a consumer's usual delay. */
#define GRACE_MILLIS 60000

static size_t row_size(const struct manifest *manifest) {
  return manifest->table_width * sizeof(int64_t);
}

bool lookup_reserve(struct worker *worker) {
  struct arena *arena = &worker->workspace.arena;
  worker->table = (struct lookup_table){.keys = worker->manifest.table_keys};
  if (worker->manifest.table_width == 0) {
    return true;
  }
  size_t rows = lower(MAX_SIZE, arena->usage.size / MOST_OF_ARENA) / row_size(&worker->manifest);
  worker->table.room = arena_open(arena, AS_STATE, rows, worker->manifest.table_width);
  if (worker->table.room != NULL) {
    arena_produce(arena, worker->table.room, rows);
  }
  return worker->table.room != NULL;
}

/* An Ed25519 key's scalar (RFC 8032 section 5.1.5) is also an X25519 key, whose public half the
 * signer can work out. */
static TEE_Result agreement_key(const struct ed25519_key_pair *identity,
                                struct x25519_key_pair *pair) {
  TEE_OperationHandle operation = TEE_HANDLE_NULL;
  TRY(TEE_AllocateOperation(&operation, TEE_ALG_SHA512, TEE_MODE_DIGEST, 0));
  uint8_t digest[SHA512_SIZE] = {0};
  size_t size = sizeof(digest);
  TEE_Result result =
      TEE_DigestDoFinal(operation, identity->private_key, ED25519_KEY_SIZE, digest, &size);
  TEE_FreeOperation(operation);
  TEE_MemMove(pair->private_key, digest, X25519_SIZE);
  wipe(digest, sizeof(digest));
  return result == TEE_SUCCESS ? x25519_complete(pair) : result;
}

enum stream_status lookup_open(struct worker *worker, const struct membership *membership,
                               struct bytes *rows) {
  *rows = BYTES(worker->content, 0);
  if (worker->table.room == NULL) {
    return STREAM_OK;
  }
  struct reader reader = reader_of(membership->table);
  struct hpke_message message = {.enc = read_bytes(&reader, HPKE_ENC_SIZE).data,
                                 .info = TEXT_BYTES("propolis lookup table v1")};
  message.ciphertext = read_rest(&reader);
  size_t size = message.ciphertext.size - AEAD_TAG_SIZE;
  REFUSE_UNLESS(message.ciphertext.size >= AEAD_TAG_SIZE && size % row_size(&worker->manifest) == 0,
                STREAM_MALFORMED);
  REFUSE_UNLESS(size <= words_in(worker->table.room) * sizeof(int64_t), STREAM_NO_MEMORY);
  struct x25519_key_pair pair;
  TEE_Result result = agreement_key(&worker->identity, &pair);
  if (result == TEE_SUCCESS) {
    rows->size = size;
    result = hpke_open(&worker->aead, &pair, &message, worker->content);
  }
  wipe(&pair, sizeof(pair));
  return status_of(result);
}

static bool has_taken_later(const struct sources *sources, uint64_t time) {
  for (size_t i = 0; i < sources->count; i++) {
    if (minus_or_zero(sources->all[i].sent_at, time) > GRACE_MILLIS) {
      return true;
    }
  }
  return false;
}

/* A result names only the membership at its close, and a snapshot hides when that one came. So
 * the host could feed each window to a table of any age, and bring the newest just in time. */
static void lose_what_met_the_old_table(struct worker *worker) {
  for (size_t i = 0; i < worker->windows.count; i++) {
    veil_lose(worker, worker->windows.open[i].number);
  }
  for (size_t i = 0; i < STREAM_MAX_NODES; i++) {
    worker->has_lost_averages |= worker->averages[i] != NULL;
  }
}

void lookup_replace(struct worker *worker, struct bytes rows, uint64_t issued_at) {
  size_t count = rows.size == 0 ? 0 : rows.size / row_size(&worker->manifest);
  bool differs = count != worker->table.rows;
  struct reader reader = reader_of(rows);
  for (size_t i = 0; i < rows.size / sizeof(int64_t); i++) {
    int64_t word = (int64_t)read_u64(&reader);
    differs = differs || word != worker->table.room->words[i];
    worker->table.room->words[i] = word;
  }
  worker->table.rows = count;
  if (differs && has_taken_later(&worker->sources, issued_at)) {
    lose_what_met_the_old_table(worker);
  }
}

static const int64_t *find_row(const struct lookup_table *table, const int64_t *key) {
  for (size_t low = 0, high = table->rows; low < high;) {
    size_t middle = (low + high) / 2;
    int comparison = compare_rows(row_of(table->room, middle), key, (struct order){table->keys, 0});
    if (comparison == 0) {
      return row_of(table->room, middle);
    }
    low = comparison < 0 ? middle + 1 : low;
    high = comparison < 0 ? high : middle;
  }
  return NULL;
}

enum window_status look_up(struct job *job) {
  const struct lookup_table *table = job->task->table;
  if (!open_output(job, job->left->rows)) {
    return WINDOW_TOO_LARGE;
  }
  size_t carried = job->step->word;
  for (size_t i = 0; i < job->left->rows; i++) {
    const int64_t *row = row_of(job->left, i);
    const int64_t *found = row[carried] == 0 ? NULL : find_row(table, row + carried + 1);
    int64_t *out = next_row(job);
    copy_row(out, row, carried);
    for (size_t word = 0; word < table->room->width; word++) {
      out[carried + word] = found == NULL ? 0 : found[word];
    }
    out[job->step->width - 1] = found == NULL;
  }
  return WINDOW_COMPLETE;
}
