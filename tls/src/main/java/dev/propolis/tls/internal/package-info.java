/** The engine and its BouncyCastle peers. Nothing here is API, whatever its visibility. */
@NullMarked
package dev.propolis.tls.internal;

import org.jspecify.annotations.NullMarked;
