/** Formats that sources, the authorization server and the stream TA share. */
@NullMarked
package dev.propolis.protocol.internal.stream;

import org.jspecify.annotations.NullMarked;
