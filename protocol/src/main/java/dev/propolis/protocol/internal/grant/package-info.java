/** What the authorization server signs for readers that parse no JSON. */
@NullMarked
package dev.propolis.protocol.internal.grant;

import org.jspecify.annotations.NullMarked;
