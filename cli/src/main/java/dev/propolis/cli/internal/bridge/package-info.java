/** {@code propolis bridge}: on a trusted host, it carries messages to and from what cannot seal. */
@NullMarked
package dev.propolis.cli.internal.bridge;

import org.jspecify.annotations.NullMarked;
