/* IN and OUT. Each opens the envelope first, so that it judges only fields that are authentic. */
#include "operations.h"

static enum relay_status find_live_key(struct relay *relay, const uint8_t id[KEY_ID_SIZE],
                                       uint64_t now, struct client_key **key) {
  *key = key_cache_get(&relay->keys, id);
  if (*key == NULL) {
    return RELAY_UNKNOWN_KEY;
  }
  return now < (*key)->expires_at ? RELAY_OK : RELAY_GRANT_EXPIRED;
}

/* Seals in private memory: the host could alter ciphertext in shared memory before it is tagged. */
static enum relay_status forward(struct relay *relay, const struct envelope *envelope,
                                 const struct envelope_destination *destination,
                                 struct writer *answer) {
  if (!writer_has_room(answer, envelope->size)) {
    return RELAY_NO_SPACE;
  }
  TEE_Result result =
      envelope_reseal(envelope, relay->content, &relay->aead, destination, relay->resealed);
  if (result == TEE_SUCCESS) {
    write_bytes(answer, BYTES(relay->resealed, envelope->size));
  }
  return status_of(result);
}

static enum relay_status judge_publication(const struct client_key *publisher,
                                           const struct envelope *envelope, uint64_t now) {
  if (!bytes_equal(envelope->origin, publisher->principal)) {
    return RELAY_NOT_AUTHENTIC;
  }
  uint64_t since = 0;
  if (!rule_index_allows(&publisher->rules, ACTION_PUBLISH, envelope->topic, &since) ||
      policy_level(&publisher->policy, envelope->topic) != LEVEL_SEALED) {
    return RELAY_NOT_AUTHORIZED;
  }
  if (envelope->sent_at + RELAY_MAX_CLOCK_LEAD_MS < publisher->issued_at) {
    return RELAY_BACKDATED;
  }
  /* Otherwise a message dated ahead would reach subscribers whose right begins later. */
  bool is_ahead = envelope->sent_at > now + RELAY_MAX_CLOCK_LEAD_MS ||
                  envelope->sent_at > publisher->expires_at;
  return is_ahead ? RELAY_FROM_FUTURE : RELAY_OK;
}

static enum relay_status judge_delivery(const struct client_key *subscriber,
                                        const struct envelope *envelope, uint64_t now) {
  uint64_t since = 0;
  if (!rule_index_allows(&subscriber->rules, ACTION_SUBSCRIBE, envelope->topic, &since)) {
    return RELAY_NOT_AUTHORIZED;
  }
  /* The topic starts come last: only a message that waited while the rules changed needs them. */
  if (envelope->sent_at < since && (envelope->flags & (FLAG_RETAIN | FLAG_WILL)) == 0 &&
      envelope->sent_at < policy_topic_start(&subscriber->policy, envelope->topic)) {
    return RELAY_BEFORE_RIGHT;
  }
  bool expired = envelope->expires_at != 0 && now >= envelope->expires_at;
  return expired ? RELAY_MESSAGE_EXPIRED : RELAY_OK;
}

enum relay_status relay_in(struct relay *relay, struct bytes body, struct writer *answer) {
  struct envelope envelope;
  if (!envelope_parse(body, LEG_UP, &envelope)) {
    return RELAY_MALFORMED;
  }
  uint64_t now = 0;
  if (!trusted_clock_now(&relay->clock, &now)) {
    return RELAY_NO_TIME;
  }
  struct client_key *publisher = NULL;
  enum relay_status status = find_live_key(relay, envelope.key_id, now, &publisher);
  if (status != RELAY_OK) {
    return status;
  }
  status = status_of(
      envelope_open(&envelope, &relay->aead, publisher->secret, &publisher->up, relay->content));
  if (status == RELAY_OK) {
    status = judge_publication(publisher, &envelope, now);
  }
  struct envelope_destination storage;
  if (status == RELAY_OK) {
    status = status_of(storage_destination(&relay->storage, &relay->identity, now, &storage));
  }
  if (status == RELAY_OK) {
    status = forward(relay, &envelope, &storage, answer);
  }
  wipe(relay->content, envelope.content_size);
  return status;
}

enum relay_status relay_out(struct relay *relay, struct bytes body, struct writer *answer) {
  struct reader reader = reader_of(body);
  const uint8_t *subscriber_id = read_bytes(&reader, KEY_ID_SIZE).data;
  struct envelope envelope;
  if (!envelope_parse(read_rest(&reader), LEG_STORED, &envelope) || !reader_finish(&reader)) {
    return RELAY_MALFORMED;
  }
  uint64_t now = 0;
  if (!trusted_clock_now(&relay->clock, &now)) {
    return RELAY_NO_TIME;
  }
  if (!identity_owns(&relay->identity, envelope.key_id)) {
    return RELAY_WRONG_RELAY;
  }
  struct client_key *subscriber = NULL;
  enum relay_status status = find_live_key(relay, subscriber_id, now, &subscriber);
  if (status != RELAY_OK) {
    return status;
  }
  status = status_of(
      storage_open(&relay->storage, &relay->identity, &envelope, &relay->aead, relay->content));
  if (status == RELAY_OK) {
    status = judge_delivery(subscriber, &envelope, now);
  }
  if (status == RELAY_OK) {
    const struct envelope_destination client = {LEG_DOWN, subscriber->id, subscriber->secret,
                                                &subscriber->down};
    status = forward(relay, &envelope, &client, answer);
  }
  wipe(relay->content, envelope.content_size);
  return status;
}
