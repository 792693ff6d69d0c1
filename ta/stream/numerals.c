#include "numerals.h"

#include "scanner.h"
#include "words.h"

/* Far beyond any message's digits, so an exponent that stops here still says the same. */
#define GREATEST_EXPONENT 10000000
#define WORD_DIGITS 19

#define FRACTION_BITS 52
#define LEAST_BINARY_EXPONENT (-1074)
#define INFINITE_DOUBLE 0x7FF0000000000000ULL
/* A number below 10^-324 is nearest to 0, and no double reaches 10^309. */
#define LEAST_POINT (-323)
#define GREATEST_POINT 309
/* With one to round by, and one in case the first is 0. */
#define QUOTIENT_BITS 55
/* Holds 10^309 or 5^423, and a bit more. */
#define MAX_LIMBS 17
/* A limb holds 5 to this power. */
#define POWERS_AT_ONCE 27

/* The value is 0.DIGITS times 10^point. */
struct numeral {
  bool is_negative;
  struct bytes whole;
  struct bytes fraction;
  size_t first; /* Among all digits, the first that is not 0. */
  size_t count; /* From that one to the last that is not 0. None for zero. */
  int64_t point;
};

static unsigned written_digit(const struct numeral *numeral, size_t place) {
  return (place < numeral->whole.size ? numeral->whole.data[place]
                                      : numeral->fraction.data[place - numeral->whole.size]) -
         (unsigned)'0';
}

/* Counts from the first significant digit. */
static unsigned digit_at(const struct numeral *numeral, int64_t place) {
  return place < 0 || (uint64_t)place >= numeral->count
             ? 0
             : written_digit(numeral, numeral->first + (size_t)place);
}

static bool scan_sign(struct scanner *scanner) {
  return !scan_byte(scanner, '+') && scan_byte(scanner, '-');
}

static int64_t value_of(struct bytes digits) {
  uint64_t value = 0;
  for (size_t i = 0; i < digits.size; i++) {
    value = lower((value * 10) + digits.data[i] - '0', GREATEST_EXPONENT);
  }
  return (int64_t)value;
}

static bool parse(struct bytes text, struct numeral *numeral) {
  struct scanner scanner = {.text = text};
  *numeral = (struct numeral){.is_negative = scan_sign(&scanner)};
  numeral->whole = scan_digits(&scanner);
  numeral->fraction = scan_byte(&scanner, '.') ? scan_digits(&scanner) : NO_BYTES;
  size_t end = numeral->whole.size + numeral->fraction.size;
  bool has_digits = end > 0;
  int64_t exponent = 0;
  if (scan_byte(&scanner, 'e') || scan_byte(&scanner, 'E')) {
    bool is_negative = scan_sign(&scanner);
    struct bytes digits = scan_digits(&scanner);
    has_digits &= digits.size > 0;
    exponent = is_negative ? -value_of(digits) : value_of(digits);
  }
  while (numeral->first < end && written_digit(numeral, numeral->first) == 0) {
    numeral->first++;
  }
  while (end > numeral->first && written_digit(numeral, end - 1) == 0) {
    end--;
  }
  numeral->count = end - numeral->first;
  numeral->point =
      numeral->count == 0 ? 0 : (int64_t)numeral->whole.size - (int64_t)numeral->first + exponent;
  return has_digits && is_at_end(&scanner);
}

/* Its first digits as a whole number, plus one if it rounds away from zero. */
static bool leading(const struct numeral *numeral, int64_t digits, bool rounds_away,
                    int64_t *value) {
  if (digits > WORD_DIGITS) {
    return false;
  }
  wide_int size = 0;
  for (int64_t place = 0; place < digits; place++) {
    size = (size * 10) + digit_at(numeral, place);
  }
  size += rounds_away;
  wide_int signed_size = numeral->is_negative ? -size : size;
  *value = (int64_t)signed_size;
  return fits_word(signed_size);
}

bool numeral_to_fixed(struct bytes text, uint8_t scale, int64_t *value) {
  struct numeral numeral;
  return parse(text, &numeral) && leading(&numeral, numeral.point + scale,
                                          digit_at(&numeral, numeral.point + scale) >= 5, value);
}

/* The lowest limb is first, and all from `count` on are 0. */
struct natural {
  size_t count;
  uint64_t limbs[MAX_LIMBS];
};

static void multiply_and_add(struct natural *natural, uint64_t factor, uint64_t carry) {
  for (size_t i = 0; i < natural->count; i++) {
    wide_uint product = ((wide_uint)natural->limbs[i] * factor) + carry;
    natural->limbs[i] = (uint64_t)product;
    carry = (uint64_t)(product >> 64U);
  }
  if (carry != 0 && natural->count < MAX_LIMBS) {
    natural->limbs[natural->count++] = carry;
  }
}

static void multiply_by_power(struct natural *natural, uint64_t base, int64_t exponent) {
  while (exponent > 0) {
    uint64_t factor = 1;
    for (int64_t i = 0; i < POWERS_AT_ONCE && exponent > 0; i++, exponent--) {
      factor *= base;
    }
    multiply_and_add(natural, factor, 0);
  }
}

static int64_t bits_in(const struct natural *natural) {
  return (int64_t)((64 * (natural->count - 1)) + bit_length(natural->limbs[natural->count - 1]));
}

/* Subtracts, and returns true, unless that would go below 0. */
static bool take_away(struct natural *from, const struct natural *amount) {
  size_t top = higher(from->count, amount->count) - 1;
  while (top > 0 && from->limbs[top] == amount->limbs[top]) {
    top--;
  }
  if (from->limbs[top] < amount->limbs[top]) {
    return false;
  }
  bool borrows = false;
  for (size_t i = 0; i < from->count; i++) {
    wide_uint taken = (wide_uint)amount->limbs[i] + borrows;
    borrows = from->limbs[i] < taken;
    from->limbs[i] -= (uint64_t)taken;
  }
  return true;
}

/* The first QUOTIENT_BITS of the quotient of two numbers that have as many bits as each other. */
static uint64_t divide(struct natural *dividend, const struct natural *divisor,
                       bool *has_remainder) {
  if (divisor->count == 1) { /* As for nearly every reading. */
    wide_uint scaled = (wide_uint)dividend->limbs[0] << (QUOTIENT_BITS - 1U);
    uint64_t quotient = (uint64_t)(scaled / divisor->limbs[0]);
    *has_remainder = (wide_uint)quotient * divisor->limbs[0] != scaled;
    return quotient;
  }
  uint64_t quotient = 0;
  for (size_t i = 0; i < QUOTIENT_BITS; i++) {
    quotient = (quotient << 1U) | take_away(dividend, divisor);
    multiply_and_add(dividend, 2, 0);
  }
  for (size_t i = 0; i < dividend->count; i++) {
    *has_remainder |= dividend->limbs[i] != 0;
  }
  return quotient;
}

/* By exact division, so that every number is rounded once. */
static uint64_t nearest_double(const struct numeral *numeral) {
  struct natural dividend = {.count = 1};
  struct natural divisor = {.count = 1, .limbs = {1}};
  for (size_t i = 0; i < numeral->count; i++) {
    multiply_and_add(&dividend, 10, digit_at(numeral, (int64_t)i));
  }
  int64_t exponent = numeral->point - (int64_t)numeral->count; /* Of 10, and so of 5 and of 2. */
  multiply_by_power(&dividend, 5, exponent);
  multiply_by_power(&divisor, 5, -exponent);
  int64_t excess = bits_in(&dividend) - bits_in(&divisor);
  multiply_by_power(&dividend, 2, -excess);
  multiply_by_power(&divisor, 2, excess);
  bool has_remainder = false;
  uint64_t quotient = divide(&dividend, &divisor, &has_remainder);
  exponent += excess - (QUOTIENT_BITS - 1); /* Now that of the quotient's last bit. */
  int64_t dropped = quotient >> (QUOTIENT_BITS - 1U) != 0 ? 2 : 1;
  dropped = exponent + dropped < LEAST_BINARY_EXPONENT ? LEAST_BINARY_EXPONENT - exponent : dropped;
  uint64_t kept = quotient >> (uint64_t)dropped;
  uint64_t rest = quotient - (kept << (uint64_t)dropped);
  kept += (2 * rest) + (has_remainder || (kept & 1U) != 0) > (uint64_t)1 << (uint64_t)dropped;
  /* The hidden bit adds one to the exponent's field, and so does a fraction that rounds over. */
  return ((uint64_t)(exponent + dropped - LEAST_BINARY_EXPONENT) << (unsigned)FRACTION_BITS) + kept;
}

bool numeral_to_double(struct bytes text, int64_t *word) {
  struct numeral numeral;
  if (!parse(text, &numeral) || numeral.count > NUMERAL_MAX_DIGITS ||
      numeral.point > GREATEST_POINT) {
    return false;
  }
  uint64_t size = numeral.count == 0 || numeral.point < LEAST_POINT ? 0 : nearest_double(&numeral);
  *word = (int64_t)(numeral.is_negative && size != 0 ? ~size : size);
  return size < INFINITE_DOUBLE;
}

/* Seconds up to the year 5138, and then milliseconds, microseconds and nanoseconds since 1973. */
static bool count_to_time(const struct numeral *numeral, int64_t *time) {
  int64_t digits = numeral->point + 3;
  for (int64_t most = 11; most <= 17 && numeral->point > most; most += 3) {
    digits -= 3;
  }
  /* Eight digits are a date such as 20120905 far more often than a second of the early 1970s. */
  return !numeral->is_negative && numeral->point != 8 && leading(numeral, digits, false, time);
}

/* Exactly that many digits, from `least` to `most`. */
static bool scan_field(struct scanner *scanner, size_t digits, int64_t least, int64_t most,
                       int64_t *field) {
  *field = 0;
  for (size_t i = 0; i < digits; i++) {
    if (!is_digit(peek(scanner))) {
      return false;
    }
    *field = (*field * 10) + (scan_any(scanner) - '0');
  }
  return *field >= least && *field <= most;
}

/* Years begin in March here, which puts each leap day last. */
static int64_t days_before(int64_t year, int64_t month) {
  year -= month <= 2;
  int64_t months = month <= 2 ? month + 9 : month - 3;
  return (365 * year) + (year / 4) - (year / 100) + (year / 400) + (((153 * months) + 2) / 5) -
         719468;
}

static bool scan_date(struct scanner *scanner, int64_t *days) {
  int64_t year = 0;
  int64_t month = 0;
  int64_t day = 0;
  if (!scan_field(scanner, 4, 1, 9999, &year) || !scan_byte(scanner, '-') ||
      !scan_field(scanner, 2, 1, 12, &month) || !scan_byte(scanner, '-')) {
    return false;
  }
  bool is_day =
      scan_field(scanner, 2, 1, days_before(year, month + 1) - days_before(year, month), &day);
  *days = days_before(year, month) + day - 1;
  return is_day;
}

static bool scan_time_of_day(struct scanner *scanner, int64_t *millis) {
  int64_t hour = 0;
  int64_t minute = 0;
  int64_t second = 0;
  if (!scan_field(scanner, 2, 0, 23, &hour) || !scan_byte(scanner, ':') ||
      !scan_field(scanner, 2, 0, 59, &minute) ||
      (scan_byte(scanner, ':') && !scan_field(scanner, 2, 0, 59, &second))) {
    return false;
  }
  *millis = (((hour * 60) + minute) * 60) + second;
  struct bytes fraction = scan_byte(scanner, '.') ? scan_digits(scanner) : NO_BYTES;
  for (size_t i = 0; i < 3; i++) {
    *millis = (*millis * 10) + (i < fraction.size ? fraction.data[i] - '0' : 0);
  }
  return true;
}

static bool scan_offset(struct scanner *scanner, int64_t *millis) {
  (void)scan_byte(scanner, ' ');
  uint8_t sign = lower_case(scan_any(scanner));
  int64_t hours = 0;
  int64_t minutes = 0;
  bool is_offset =
      sign == 'z' || ((sign == '+' || sign == '-') && scan_field(scanner, 2, 0, 18, &hours) &&
                      ((!scan_byte(scanner, ':') && is_at_end(scanner)) ||
                       scan_field(scanner, 2, 0, 59, &minutes)));
  *millis = ((hours * 60) + minutes) * (sign == '-' ? -60000 : 60000);
  return is_offset && is_at_end(scanner);
}

bool numeral_to_time(struct bytes text, struct zone zone, uint64_t near, int64_t *time) {
  struct numeral numeral;
  if (parse(text, &numeral)) {
    return count_to_time(&numeral, time);
  }
  struct scanner scanner = {.text = text};
  int64_t days = 0;
  int64_t millis = 0;
  if (!scan_date(&scanner, &days)) {
    return false;
  }
  uint8_t separator = is_at_end(&scanner) ? 'T' : scan_any(&scanner);
  if ((lower_case(separator) != 't' && separator != ' ') ||
      (scanner.at > TEXT_BYTES("yyyy-mm-dd").size && !scan_time_of_day(&scanner, &millis))) {
    return false;
  }
  int64_t local = (days * 86400000) + millis;
  if (is_at_end(&scanner)) {
    *time = zone_to_utc(zone, local, near);
    return true;
  }
  int64_t offset = 0;
  bool has_offset = scan_offset(&scanner, &offset);
  *time = local - offset;
  return has_offset;
}
