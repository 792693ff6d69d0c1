/** What a subscriber remembers, so that a broker cannot pass an old message off as a new one. */
@NullMarked
package dev.propolis.client.internal.replay;

import org.jspecify.annotations.NullMarked;
