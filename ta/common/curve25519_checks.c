#include "curve25519_checks.h"

#define LIMBS 8
#define TOP_BIT 0x80000000U

/* A 256-bit number, least significant limb first. */
struct number {
  uint32_t limb[LIMBS];
};

static const struct number ZERO = {{0}};
static const struct number ONE = {{1}};

/* The field's prime, 2^255 - 19, and the other constants of RFC 8032 section 5.1. */
static const struct number P = {{0xffffffed, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff,
                                 0xffffffff, 0xffffffff, 0x7fffffff}};
static const struct number MINUS_ONE = {{0xffffffec, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff,
                                         0xffffffff, 0xffffffff, 0x7fffffff}};
static const struct number D = {{0x135978a3, 0x75eb4dca, 0x4141d8ab, 0x00700a4d, 0x7779e898,
                                 0x8cc74079, 0x2b6ffe73, 0x52036cee}};
static const struct number L = {{0x5cf5d3ed, 0x5812631a, 0xa2f79cd6, 0x14def9de, 0x00000000,
                                 0x00000000, 0x00000000, 0x10000000}};

/* The coordinates of the points of order 8. Those of order 1, 2 and 4 have 0, 1 or -1. */
static const struct number ORDER_8_EDWARDS_Y[2] = {
    {{0x8f95e826, 0xb027b2c2, 0x89f4c345, 0xf098eff2, 0x05acdfd5, 0x3933c6d3, 0x880238b1,
      0x05fc536d}},
    {{0x706a17c7, 0x4fd84d3d, 0x760b3cba, 0x0f67100d, 0xfa53202a, 0xc6cc392c, 0x77fdc74e,
      0x7a03ac92}}};
static const struct number ORDER_8_MONTGOMERY_U[2] = {
    {{0xbc959c5f, 0x248c50a3, 0x55b1d0b1, 0x5bef839c, 0xc45c4404, 0x868e1c58, 0xdd4e22d8,
      0x57119fd0}},
    {{0x7c7aebe0, 0xaeb8413b, 0xfae35616, 0x6ac49ff1, 0xeb8d09da, 0xfdb1329c, 0x16056286,
      0x00b8495f}}};

static struct number decode(const uint8_t bytes[CURVE25519_SIZE]) {
  struct number number = ZERO;
  for (size_t i = 0; i < CURVE25519_SIZE; i++) {
    number.limb[i / 4] |= (uint32_t)bytes[i] << (8 * (i % 4));
  }
  return number;
}

/* The top bit is a sign in Ed25519, and is ignored in X25519. */
static struct number decode_coordinate(const uint8_t bytes[CURVE25519_SIZE]) {
  struct number coordinate = decode(bytes);
  coordinate.limb[LIMBS - 1] &= ~TOP_BIT;
  return coordinate;
}

static int compare(const struct number *a, const struct number *b) {
  for (size_t i = LIMBS; i-- > 0;) {
    if (a->limb[i] != b->limb[i]) {
      return a->limb[i] < b->limb[i] ? -1 : 1;
    }
  }
  return 0;
}

/* Returns what overflows 256 bits. */
static uint64_t add_word(struct number *number, uint64_t carry) {
  for (size_t i = 0; i < LIMBS; i++) {
    carry += number->limb[i];
    number->limb[i] = (uint32_t)carry;
    carry >>= 32U;
  }
  return carry;
}

/* Subtracts P, as 19 - 2^255, until the number is below it. */
static void reduce(struct number *number) {
  while (compare(number, &P) >= 0) {
    (void)add_word(number, 19);
    number->limb[LIMBS - 1] -= TOP_BIT;
  }
}

/* a * b + c modulo P. */
static struct number multiply_add(const struct number *a, const struct number *b,
                                  const struct number *c) {
  uint32_t wide[2 * LIMBS] = {0};
  for (size_t i = 0; i < LIMBS; i++) {
    uint64_t carry = 0;
    for (size_t j = 0; j < LIMBS; j++) {
      carry += (uint64_t)a->limb[i] * b->limb[j] + wide[i + j];
      wide[i + j] = (uint32_t)carry;
      carry >>= 32U;
    }
    wide[i + LIMBS] = (uint32_t)carry;
  }
  /* 2^256 is 38 modulo P. */
  struct number result;
  uint64_t carry = 0;
  for (size_t i = 0; i < LIMBS; i++) {
    carry += (uint64_t)wide[i + LIMBS] * 38 + wide[i] + c->limb[i];
    result.limb[i] = (uint32_t)carry;
    carry >>= 32U;
  }
  while (carry != 0) {
    carry = add_word(&result, carry * 38);
  }
  reduce(&result);
  return result;
}

/* Euler's criterion. The exponent (P - 1) / 2 is bits 254 to 1 of P. */
static bool is_nonzero_square(const struct number *number) {
  struct number power = ONE;
  for (size_t bit = 254; bit >= 1; bit--) {
    power = multiply_add(&power, &power, &ZERO);
    if ((P.limb[bit / 32] >> (bit % 32) & 1U) != 0) {
      power = multiply_add(&power, number, &ZERO);
    }
  }
  return compare(&power, &ONE) == 0;
}

static bool has_small_order(const struct number *coordinate, const struct number order_8[2]) {
  return compare(coordinate, &ONE) <= 0 || compare(coordinate, &MINUS_ONE) == 0 ||
         compare(coordinate, &order_8[0]) == 0 || compare(coordinate, &order_8[1]) == 0;
}

bool ed25519_key_is_valid(const uint8_t key[CURVE25519_SIZE]) {
  struct number y = decode_coordinate(key);
  if (compare(&y, &P) >= 0 || has_small_order(&y, ORDER_8_EDWARDS_Y)) {
    return false;
  }
  /* x^2 = u / v has a solution exactly when u * v is a square. */
  struct number y_squared = multiply_add(&y, &y, &ZERO);
  struct number u = multiply_add(&y, &y, &MINUS_ONE);
  struct number v = multiply_add(&D, &y_squared, &ONE);
  struct number product = multiply_add(&u, &v, &ZERO);
  return is_nonzero_square(&product);
}

bool ed25519_scalar_is_canonical(const uint8_t scalar[CURVE25519_SIZE]) {
  struct number s = decode(scalar);
  return compare(&s, &L) < 0;
}

bool x25519_key_has_low_order(const uint8_t key[CURVE25519_SIZE]) {
  struct number u = decode_coordinate(key);
  reduce(&u); /* RFC 7748 section 5 accepts a coordinate that is not reduced. */
  return has_small_order(&u, ORDER_8_MONTGOMERY_U);
}
