/** The database, and the one way to change it. */
@NullMarked
package dev.propolis.as.internal.store;

import org.jspecify.annotations.NullMarked;
