/** Sets the extension's parts up and takes them down. */
@NullMarked
package dev.propolis.extension.internal;

import org.jspecify.annotations.NullMarked;
