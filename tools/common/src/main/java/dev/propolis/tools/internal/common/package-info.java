/** What the commands share. */
@NullMarked
package dev.propolis.tools.internal.common;

import org.jspecify.annotations.NullMarked;
