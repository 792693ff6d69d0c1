/** Tells the AS who is connected and what was refused, from a thread of its own. */
@NullMarked
package dev.propolis.extension.internal.activity;

import org.jspecify.annotations.NullMarked;
