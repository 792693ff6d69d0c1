/** The JNI boundary. Not API: its handles are raw pointers. */
@NullMarked
package dev.propolis.tee.internal;

import org.jspecify.annotations.NullMarked;
