/** Who may call which route. */
@NullMarked
package dev.propolis.as.internal.access;

import org.jspecify.annotations.NullMarked;
