/** Saving files so that a crash loses nothing. */
@NullMarked
package dev.propolis.protocol.internal.storage;

import org.jspecify.annotations.NullMarked;
