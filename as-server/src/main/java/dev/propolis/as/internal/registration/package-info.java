/** Lets clients register themselves (RFC 7591). */
@NullMarked
package dev.propolis.as.internal.registration;

import org.jspecify.annotations.NullMarked;
