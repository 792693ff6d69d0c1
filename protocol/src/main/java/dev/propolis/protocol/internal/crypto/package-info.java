/** Typed keys and the few primitives that the formats use, over BouncyCastle and the JDK. */
@NullMarked
package dev.propolis.protocol.internal.crypto;

import org.jspecify.annotations.NullMarked;
