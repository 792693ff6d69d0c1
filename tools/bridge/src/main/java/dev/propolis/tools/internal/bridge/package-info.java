/** The bridge that seals for stock devices, and the parts that every bridge needs. */
@NullMarked
package dev.propolis.tools.internal.bridge;

import org.jspecify.annotations.NullMarked;
