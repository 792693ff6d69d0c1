/** The broker's calls to the authorization server. */
@NullMarked
package dev.propolis.extension.internal.as;

import org.jspecify.annotations.NullMarked;
