/** Validates tokens, and keeps those that a later connection may use. */
@NullMarked
package dev.propolis.extension.internal.tokens;

import org.jspecify.annotations.NullMarked;
