/**
 * Shows the operator who is connected, who was refused, and what expires. No decision rests on it.
 */
@NullMarked
package dev.propolis.as.internal.activity;

import org.jspecify.annotations.NullMarked;
