/** A TLS engine whose sessions export keying material, for clients and servers. */
@NullMarked
package dev.propolis.tls;

import org.jspecify.annotations.NullMarked;
