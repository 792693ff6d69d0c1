/** Saves files so that a crash loses nothing, and reads text as editors save it. */
@NullMarked
package dev.propolis.storage.internal;

import org.jspecify.annotations.NullMarked;
