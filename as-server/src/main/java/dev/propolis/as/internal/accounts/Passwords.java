package dev.propolis.as.internal.accounts;

import static java.util.Objects.requireNonNull;

import dev.propolis.as.internal.http.Refusal;
import java.text.Normalizer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.springframework.security.crypto.argon2.Argon2PasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.stereotype.Component;

/** Hashes passwords with Argon2id, a few at a time, since each takes memory and a core. */
@Component
final class Passwords {
  private static final int MIN_LENGTH = 15;
  private static final int MAX_LENGTH = 256;

  /** No character of a password decomposes into more than six UTF-16 units. */
  private static final int MAX_TYPED_LENGTH = 6 * MAX_LENGTH;

  private static final int MIN_DIFFERENT_CHARACTERS = 6;
  private static final int AT_A_TIME = 2;
  private static final int MAX_WAITING = 16;

  private final PasswordEncoder argon2 =
      new Argon2PasswordEncoder(
          /* saltLength= */ 16,
          /* hashLength= */ 32,
          /* parallelism= */ 1,
          /* memory= */ 19 * 1024,
          /* iterations= */ 2);
  private final Semaphore running = new Semaphore(AT_A_TIME, /* fair= */ true);
  private final Semaphore admitted = new Semaphore(AT_A_TIME + MAX_WAITING);

  static void checkStrength(String password) {
    int length = password.codePointCount(0, password.length());
    if (length < MIN_LENGTH
        || length > MAX_LENGTH
        || password.codePoints().distinct().count() < MIN_DIFFERENT_CHARACTERS) {
      throw Refusal.invalidRequest(
          "A password has from %d to %d characters, at least %d of them different."
              .formatted(MIN_LENGTH, MAX_LENGTH, MIN_DIFFERENT_CHARACTERS));
    }
  }

  String hash(String password) {
    return inTurn(() -> requireNonNull(argon2.encode(normalized(password))));
  }

  /** Does the same work whether or not there is a hash, so that timing shows no names. */
  boolean matches(Optional<String> hash, String password) {
    // Normalizing takes quadratic time: seconds, for a form that is full of combining marks.
    if (password.isEmpty() || password.length() > MAX_TYPED_LENGTH) {
      return false;
    }
    if (hash.isEmpty()) {
      var unused = hash(password);
      return false;
    }
    return inTurn(() -> argon2.matches(normalized(password), hash.get()));
  }

  /** Keyboards differ in how they compose an accented letter. */
  private static String normalized(String password) {
    return Normalizer.normalize(password, Normalizer.Form.NFC);
  }

  /** Logins must not take up the threads that tokens and revocations need. */
  <T> T inTurn(Supplier<T> work) {
    if (!admitted.tryAcquire()) {
      throw Refusal.tooManyRequests(
          "The server is checking too many passwords.", Duration.ofSeconds(1));
    }
    running.acquireUninterruptibly();
    try {
      return work.get();
    } finally {
      running.release();
      admitted.release();
    }
  }
}
