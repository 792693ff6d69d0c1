/** The operator's settings, checked once at the start. */
@NullMarked
package dev.propolis.as.internal.settings;

import org.jspecify.annotations.NullMarked;
