/** What a lasting session keeps on the proxy's disk. */
@NullMarked
package dev.propolis.proxy.internal.store;

import org.jspecify.annotations.NullMarked;
