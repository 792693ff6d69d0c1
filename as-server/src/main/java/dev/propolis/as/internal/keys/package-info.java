/** The server's own signing keys. */
@NullMarked
package dev.propolis.as.internal.keys;

import org.jspecify.annotations.NullMarked;
