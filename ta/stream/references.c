#include "references.h"

static struct reference *slot_for(struct references *references, uint64_t value) {
  return &references->slots[value % COUNT_OF(references->slots)];
}

bool references_have_room(const struct references *references, size_t count) {
  return references->count + count <= STREAM_MAX_REFERENCES;
}

static uint64_t draw(struct references *references) {
  if (references->undrawn == 0) {
    TEE_GenerateRandom(references->random, sizeof(references->random));
    references->undrawn = COUNT_OF(references->random);
  }
  return references->random[COUNT_OF(references->random) - references->undrawn--];
}

uint64_t references_add(struct references *references, struct reference reference) {
  do {
    reference.value = draw(references);
  } while (reference.value <= STREAM_MAX_OPERATIONS ||
           slot_for(references, reference.value)->value != 0);
  *slot_for(references, reference.value) = reference;
  references->count++;
  return reference.value;
}

struct reference *references_find(struct references *references, uint64_t value) {
  struct reference *slot = slot_for(references, value);
  return value != 0 && slot->value == value ? slot : NULL;
}

struct uarray *references_remove(struct references *references, struct reference *reference) {
  struct uarray *array = reference->array;
  *reference = (struct reference){0};
  references->count--;
  return array;
}

uint64_t references_lowest_window(const struct references *references) {
  uint64_t lowest = STREAM_END;
  for (size_t i = 0; i < COUNT_OF(references->slots); i++) {
    const struct reference *slot = &references->slots[i];
    lowest = slot->value != 0 ? lower(lowest, slot->window) : lowest;
  }
  return lowest;
}

void references_drop_window(struct references *references, struct arena *arena, uint64_t window) {
  for (size_t i = 0; i < COUNT_OF(references->slots); i++) {
    struct reference *slot = &references->slots[i];
    if (slot->value != 0 && slot->window == window && slot->node != NODE_OF_BATCH) {
      arena_retire(arena, references_remove(references, slot));
    }
  }
}
