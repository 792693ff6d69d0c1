/** What every other package uses: threads, pacing, events, and our view of failures and packets. */
@NullMarked
package dev.propolis.client.internal.support;

import org.jspecify.annotations.NullMarked;
