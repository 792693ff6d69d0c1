package dev.propolis.adminapi.internal;

import static java.lang.annotation.RetentionPolicy.RUNTIME;

import java.lang.annotation.Retention;

/**
 * What a member of a request or an answer holds, beyond its Java type. The OpenAPI file states all
 * of these. The server checks a single name or number before a controller sees it.
 */
public interface Member {
  /** A name of 1 to 64 characters. */
  @Retention(RUNTIME)
  @interface Name {}

  /** A client's name, of 1 to 64 bytes, which can have more characters than a {@link Name}. */
  @Retention(RUNTIME)
  @interface ClientName {}

  /** An MQTT topic filter of up to 1,024 bytes. */
  @Retention(RUNTIME)
  @interface Filter {}

  /** 32 bytes in base64url. */
  @Retention(RUNTIME)
  @interface PublicKey {}

  /** Of a number, or of the size of a list. */
  @Retention(RUNTIME)
  @interface Range {
    int min() default 0;

    int max() default Integer.MAX_VALUE;
  }

  @Retention(RUNTIME)
  @interface OneOf {
    String[] value();
  }
}
