/**
 * A client's life: it joins the other packages, and keeps the connection and the subscriptions up.
 */
@NullMarked
package dev.propolis.client.internal.session;

import org.jspecify.annotations.NullMarked;
