/** The servers' TLS certificates and their CAs: checking, renewing and changing them. */
@NullMarked
package dev.propolis.tools.internal.install.certificates;

import org.jspecify.annotations.NullMarked;
