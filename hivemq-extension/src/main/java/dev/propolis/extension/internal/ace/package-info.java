/** Authentication and authorization by RFC 9431. */
@NullMarked
package dev.propolis.extension.internal.ace;

import org.jspecify.annotations.NullMarked;
