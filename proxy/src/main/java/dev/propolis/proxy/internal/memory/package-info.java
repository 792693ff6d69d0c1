/** Rations the heap among the devices and their packets. */
@NullMarked
package dev.propolis.proxy.internal.memory;

import org.jspecify.annotations.NullMarked;
