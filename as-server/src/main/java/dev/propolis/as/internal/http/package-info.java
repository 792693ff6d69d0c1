/** Bounded requests, strict JSON, and errors in OAuth's form. */
@NullMarked
package dev.propolis.as.internal.http;

import org.jspecify.annotations.NullMarked;
