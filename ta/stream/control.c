/* The operations that set a worker up, and keep its keys and members current. */
#include "bounds.h"
#include "hello.h"
#include "lookup.h"
#include "operations.h"
#include "veil.h"

#define MS_PER_DRIFT 1000 /* The TEE's clock gains at most a millisecond in this many. */

enum stream_status stream_identity(struct worker *worker, struct reader *body,
                                   struct writer *answer) {
  REFUSE_UNLESS(reader_finish(body), STREAM_MALFORMED);
  struct ed25519_key_pair identity;
  uint8_t wrapped[WRAPPED_IDENTITY_SIZE];
  TEE_Result result = ed25519_generate(&identity);
  if (result == TEE_SUCCESS) {
    result = identity_wrap(&worker->sealing, &worker->aead, &identity, wrapped);
  }
  if (result == TEE_SUCCESS) {
    write_bytes(answer, ARRAY_BYTES(identity.public_key));
    write_bytes(answer, ARRAY_BYTES(wrapped));
  }
  wipe(&identity, sizeof(identity));
  return status_of(result);
}

static enum stream_status load_manifest(struct worker *worker, struct bytes encoded,
                                        const uint8_t wrapped_identity[WRAPPED_IDENTITY_SIZE]) {
  struct manifest *manifest = &worker->manifest;
  REFUSE_UNLESS(encoded.size <= MANIFEST_MAX_SIZE, STREAM_MALFORMED);
  TEE_MemMove(worker->encoded_manifest, encoded.data, encoded.size);
  REFUSE_UNLESS(manifest_parse(BYTES(worker->encoded_manifest, encoded.size), manifest),
                STREAM_MALFORMED);
  bounds_prepare(manifest);
  PASS(status_of(trust_root_verify(&worker->root, &manifest->certificate, manifest->issued_at,
                                   &manifest->signature)));
  PASS(status_of(
      identity_unwrap(&worker->sealing, &worker->aead, wrapped_identity, &worker->identity)));
  REFUSE_UNLESS(same_bytes(manifest->ta_key, worker->identity.public_key, ED25519_KEY_SIZE),
                STREAM_WRONG_QUERY);
  return status_of(sha256(manifest->signature.covered, worker->manifest_hash));
}

static enum stream_status verify_membership(struct worker *worker, struct bytes encoded,
                                            struct membership *membership) {
  REFUSE_UNLESS(membership_parse(encoded, &worker->manifest, membership), STREAM_MALFORMED);
  PASS(status_of(trust_root_verify(&worker->root, &membership->certificate, membership->issued_at,
                                   &membership->signature)));
  REFUSE_UNLESS(same_bytes(membership->manifest_hash, worker->manifest_hash, SHA256_SIZE),
                STREAM_WRONG_QUERY);
  return STREAM_OK;
}

static enum stream_status apply_membership(struct worker *worker,
                                           const struct membership *membership) {
  struct bytes rows;
  enum stream_status status = lookup_open(worker, membership, &rows);
  if (status == STREAM_OK) {
    status = sources_admit(&worker->sources, membership);
  }
  if (status == STREAM_OK) {
    lookup_replace(worker, rows, membership->issued_at);
  }
  wipe(worker->content, rows.size);
  return status;
}

/* The host cannot choose worker 0's run, so no two instances ever continue one chain. */
static enum stream_status join_run(struct worker *worker, struct bytes run) {
  static const uint8_t NO_RUN[RUN_SIZE] = {0};
  const struct sources *sources = &worker->sources;
  if (sources->worker == 0) {
    REFUSE_UNLESS(bytes_equal(run, ARRAY_BYTES(NO_RUN)), STREAM_MALFORMED);
    TEE_GenerateRandom(worker->run, RUN_SIZE);
    return STREAM_OK;
  }
  TEE_MemMove(worker->run, run.data, RUN_SIZE);
  struct channel *own = &worker->channels[sources->worker];
  TEE_GenerateRandom(own->salt, SALT_SIZE);
  return status_of(partial_key(&worker->sealing, own->salt, worker->manifest_hash, worker->run,
                               sources->workers, own->key));
}

enum stream_status stream_start(struct worker *worker, struct reader *body, struct writer *answer) {
  REFUSE_UNLESS(!worker->is_started, STREAM_OUT_OF_ORDER);
  struct sources *sources = &worker->sources;
  const uint8_t *wrapped_identity = read_bytes(body, WRAPPED_IDENTITY_SIZE).data;
  sources->worker = read_u8(body);
  sources->workers = read_u8(body);
  struct bytes run = read_bytes(body, RUN_SIZE);
  uint32_t arena_size = read_u32(body);
  struct bytes manifest = read_bytes32(body);
  struct bytes encoded_membership = read_bytes32(body);
  REFUSE_UNLESS(reader_finish(body) && sources->worker < sources->workers &&
                    sources->workers <= STREAM_MAX_WORKERS && arena_size >= STREAM_MIN_ARENA &&
                    arena_size <= STREAM_MAX_ARENA,
                STREAM_MALFORMED);
  PASS(load_manifest(worker, manifest, wrapped_identity));
  REFUSE_UNLESS(worker->manifest.paced_rows == 0 || sources->workers == 1, STREAM_MALFORMED);
  struct membership membership;
  PASS(verify_membership(worker, encoded_membership, &membership));
  PASS(join_run(worker, run));
  REFUSE_UNLESS(arena_create(&worker->workspace.arena, arena_size), STREAM_NO_MEMORY);
  worker->workspace.arena.evict = veil_give_way;
  worker->workspace.arena.context = worker;
  sources->next = membership.first_window;
  enum stream_status status =
      lookup_reserve(worker) ? apply_membership(worker, &membership) : STREAM_NO_MEMORY;
  if (status != STREAM_OK) {
    arena_destroy(&worker->workspace.arena);
    return status;
  }
  worker->averages_from = sources->next;
  worker->is_started = true;
  AUDIT(&worker->audit, RECORD_START, sources->workers, sources->version);
  write_bytes(answer, ARRAY_BYTES(worker->run));
  return STREAM_OK;
}

enum stream_status stream_membership(struct worker *worker, struct reader *body,
                                     struct writer *answer) {
  (void)answer;
  struct membership membership;
  PASS(verify_membership(worker, read_rest(body), &membership));
  PASS(apply_membership(worker, &membership));
  AUDIT(&worker->audit, RECORD_MEMBERSHIP, membership.version);
  return STREAM_OK;
}

/* A replaced query has its successor's name and key. Only the rights' start tells them apart. */
static bool grant_fits_query(const struct worker *worker, const struct grant *grant) {
  const struct manifest *manifest = &worker->manifest;
  struct reader principal = reader_of(grant->principal);
  uint64_t since = 0;
  return bytes_equal(read_bytes(&principal, manifest->query.size), manifest->query) &&
         bytes_equal(read_rest(&principal), TEXT_BYTES(PRINCIPAL_SUFFIX)) &&
         bytes_equal(grant->audience, manifest->audience) &&
         same_bytes(grant->public_key, worker->identity.public_key, ED25519_KEY_SIZE) &&
         policy_allows(&grant->policy, ACTION_PUBLISH, manifest->output_topic, &since) &&
         since <= manifest->issued_at &&
         policy_level(&grant->policy, manifest->output_topic) == LEVEL_SEALED;
}

/*
 * A grant may be old, so it moves the time back only as far as a fast clock can have gained.
 * Otherwise the host could stop the time by repeating one, and so hide its delays.
 */
static void take_time(struct worker *worker, uint64_t issued_at) {
  uint64_t clock = audit_clock();
  uint64_t elapsed = worker->hello_count == 0 ? 0 : clock - worker->hello_clock;
  worker->hello_time = higher(issued_at, worker->hello_time + elapsed - (elapsed / MS_PER_DRIFT));
  worker->hello_clock = clock;
}

enum stream_status stream_hello(struct worker *worker, struct reader *body, struct writer *answer) {
  struct bytes encoded = read_rest(body);
  struct signed_grant signed_grant;
  struct grant grant;
  REFUSE_UNLESS(grant_parse(encoded, &signed_grant), STREAM_MALFORMED);
  PASS(status_of(grant_verify(&signed_grant, &worker->root, &grant)));
  REFUSE_UNLESS(grant_fits_query(worker, &grant), STREAM_WRONG_QUERY);

  struct hello_key key = {0};
  TEE_GenerateRandom(key.secret, SECRET_SIZE);
  struct writer hello = writer_of(worker->content, sizeof(worker->content));
  TEE_Result result = write_hello(&hello, &worker->aead, encoded, grant.relay_key,
                                  &worker->identity, key.secret, key.id);
  /* A grant that names no relay has a key of low order. */
  enum stream_status status = result == TEE_ERROR_SECURITY ? STREAM_WRONG_QUERY : status_of(result);
  if (status == STREAM_OK && !writer_has_room(answer, KEY_ID_SIZE + hello.size)) {
    status = STREAM_NO_SPACE;
  }
  if (status == STREAM_OK) {
    take_time(worker, grant.issued_at);
    worker->keys[worker->hello_count++ % STREAM_MAX_KEYS] = key;
    write_bytes(answer, ARRAY_BYTES(key.id));
    write_bytes(answer, BYTES(hello.buffer, hello.size));
  }
  wipe(&key, sizeof(key));
  wipe(worker->content, hello.size);
  return status;
}

enum stream_status stream_usage(struct worker *worker, struct reader *body, struct writer *answer) {
  REFUSE_UNLESS(reader_finish(body), STREAM_MALFORMED);
  const struct arena_usage *usage = &worker->workspace.arena.usage;
  write_u32(answer, usage->size);
  write_u32(answer, usage->held);
  write_u32(answer, usage->most_held);
  write_u32(answer, usage->groups);
  write_u32(answer, usage->most_groups);
  write_u32(answer, usage->compactions);
  return STREAM_OK;
}
