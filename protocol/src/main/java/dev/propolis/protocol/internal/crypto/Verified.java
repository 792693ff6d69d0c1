package dev.propolis.protocol.internal.crypto;

/**
 * What an object says, once its signature has been checked. Only {@link TrailingSignature} makes
 * one, so code that takes it cannot be given an object that was merely parsed, or made up.
 */
public final class Verified<T> {
  private final T content;

  Verified(T content) {
    this.content = content;
  }

  public T get() {
    return content;
  }
}
