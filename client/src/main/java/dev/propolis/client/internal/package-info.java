/** The client's implementation. Nothing here is API. */
@NullMarked
package dev.propolis.client.internal;

import org.jspecify.annotations.NullMarked;
