/** Trust anchors from PEM files. */
@NullMarked
package dev.propolis.tls.internal.pem;

import org.jspecify.annotations.NullMarked;
